package dev.baton.controller.model.desired;

import java.time.Instant;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Written on a revision before one of its servers is given new live settings, so that it outlasts that server.
 *
 * @param settings the id of those in the spec
 * @param runId the process that was given them
 * @param attempt counts from 1, and rises each time that such a process has ended
 * @param error the server's reply, if it rejected them
 */
public record Trial(String settings, String member, String runId, Instant at, int attempt, Optional<String> error) {
    public Trial rejectedWith(String reply) {
        return new Trial(settings, member, runId, at, attempt, Optional.of(reply));
    }

    public static Trial parse(String text) {
        String[] words = text.split(" ", 6);
        Optional<String> error = Stream.of(words).skip(5).findFirst();
        return new Trial(words[0], words[1], words[2], Instant.parse(words[3]), Integer.parseInt(words[4]), error);
    }

    @Override
    public String toString() {
        return settings + " " + member + " " + runId + " " + at + " " + attempt
                + error.map(" "::concat).orElse("");
    }
}
