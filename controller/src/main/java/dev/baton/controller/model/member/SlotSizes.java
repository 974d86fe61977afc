package dev.baton.controller.model.member;

import dev.baton.controller.model.server.Slots;
import java.time.Instant;

/**
 * Written on a primary's pod: how much memory the keys in some of its slots take.
 *
 * @param serverBytes all the server's data when measuring began, which tells how much it has grown since
 */
public record SlotSizes(Slots slots, long bytes, long serverBytes, Instant at) {

    static SlotSizes parse(String text) {
        String[] words = text.split(" ", 4);
        return new SlotSizes(
                Slots.parse(words[0]), Long.parseLong(words[1]), Long.parseLong(words[2]), Instant.parse(words[3]));
    }

    @Override
    public String toString() {
        return slots + " " + bytes + " " + serverBytes + " " + at;
    }
}
