package dev.baton.controller.model.member;

import java.time.Instant;
import java.util.Optional;
import java.util.stream.Stream;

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
    public record Redirects(long count, Instant at) {
        static Redirects parse(String text) {
            String[] words = text.split("@", 2);
            return new Redirects(Long.parseLong(words[0]), Instant.parse(words[1]));
        }

        @Override
        public String toString() {
            return count + "@" + at;
        }
    }

    public HandOverRecord withError(String reply) {
        return new HandOverRecord(epoch, at, attempts, Optional.of(reply), redirects);
    }

    public HandOverRecord withRedirects(long count, Instant now) {
        return new HandOverRecord(epoch, at, attempts, error, Optional.of(new Redirects(count, now)));
    }

    static HandOverRecord parse(String text) {
        String[] words = text.split(" ", 5);

        Optional<String> error = Stream.of(words).skip(4).findFirst();
        Optional<Redirects> redirects =
                Optional.of(words[3]).filter(it -> !it.equals("-")).map(Redirects::parse);
        return new HandOverRecord(
                Long.parseLong(words[0]), Instant.parse(words[1]), Integer.parseInt(words[2]), error, redirects);
    }

    @Override
    public String toString() {
        String counted = redirects.map(Redirects::toString).orElse("-");
        return epoch + " " + at + " " + attempts + " " + counted
                + error.map(" "::concat).orElse("");
    }
}
