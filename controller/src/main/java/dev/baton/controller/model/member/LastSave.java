package dev.baton.controller.model.member;

import java.time.Instant;

/**
 * When a member was told to save and stop, for hibernation.
 *
 * @param runId of the server that was told; empty if none ran
 */
public record LastSave(Instant at, String runId) {

    static LastSave parse(String text) {
        String[] words = text.split(";", -1);
        return new LastSave(Instant.parse(words[0]), words[1]);
    }

    @Override
    public String toString() {
        return at + ";" + runId;
    }
}
