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
    public record Redirects(long count, Instant at) {}

    public HandOverRecord withError(String reply) {
        return new HandOverRecord(epoch, at, attempts, Optional.of(reply), redirects);
    }

    public HandOverRecord withRedirects(long count, Instant now) {
        return new HandOverRecord(epoch, at, attempts, error, Optional.of(new Redirects(count, now)));
    }

    static HandOverRecord parse(String text) {
        String[] words = text.split(" ", 5);
        String[] count = words[3].split("@", 2);
        Optional<String> error = Stream.of(words).skip(4).findFirst();
        var record = new HandOverRecord(
                Long.parseLong(words[0]), Instant.parse(words[1]), Integer.parseInt(words[2]), error, Optional.empty());
        return count.length > 1 ? record.withRedirects(Long.parseLong(count[0]), Instant.parse(count[1])) : record;
    }

    @Override
    public String toString() {
        String counted = redirects.map(it -> it.count() + "@" + it.at()).orElse("-");
        return epoch + " " + at + " " + attempts + " " + counted
                + error.map(" "::concat).orElse("");
    }
}
