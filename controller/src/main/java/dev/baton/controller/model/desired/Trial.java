package dev.baton.controller.model.desired;

import java.time.Instant;
import java.util.Optional;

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
}
