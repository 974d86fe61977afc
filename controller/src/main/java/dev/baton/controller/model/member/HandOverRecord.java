package dev.baton.controller.model.member;

import java.time.Instant;
import java.util.Optional;

/**
 * Written on a primary's pod before each attempt to hand over, so that back-off and draining survive the operator.
 *
 * @param epoch the primary's config epoch; a record from an earlier term as primary does not count against it
 * @param error the server's reply, if it turned the attempt down
 * @param redirects present once the hand-over has been seen to succeed
 */
public record HandOverRecord(
        long epoch, Instant at, int attempts, Optional<String> error, Optional<Redirects> redirects) {

    /** The former primary's count of MOVED replies, and when it was first seen to have that value. */
    public record Redirects(long count, Instant at) {}

    public HandOverRecord withError(String reply) {
        return new HandOverRecord(epoch, at, attempts, Optional.of(reply), redirects);
    }

    public HandOverRecord withRedirects(long count, Instant now) {
        return new HandOverRecord(epoch, at, attempts, error, Optional.of(new Redirects(count, now)));
    }
}
