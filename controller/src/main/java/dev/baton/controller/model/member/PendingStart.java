package dev.baton.controller.model.member;

import java.util.Optional;
import java.util.stream.Stream;

/**
 * Baton's note that a member is away on purpose, from just before it is added or restarted until it serves. It tells a
 * roll from a fault, and the canary from a pod that was merely lost.
 *
 * @param revision what the member is to come up on
 * @param replaces the uid of the pod that was restarted; absent for a new member
 */
public record PendingStart(String revision, Optional<String> replaces) {

    static PendingStart parse(String text) {
        String[] words = text.split(" ", 2);
        return new PendingStart(words[0], Stream.of(words).skip(1).findFirst());
    }

    @Override
    public String toString() {
        return revision + replaces.map(" "::concat).orElse("");
    }
}
