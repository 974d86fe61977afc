package dev.baton.controller.plan.query;

import dev.baton.controller.model.Snapshot;
import dev.baton.controller.model.Timings;
import dev.baton.controller.model.member.Annotation;
import dev.baton.controller.model.member.HandOverRecord;
import dev.baton.controller.model.member.Member;
import dev.baton.controller.model.server.Server;
import dev.baton.controller.plan.action.Action;
import dev.baton.controller.plan.action.Action.Annotate;
import java.time.Duration;
import java.util.Optional;

/**
 * A former primary stays for as long as clients still call it, up to {@code drainSeconds}. No fixed time would do:
 * some clients refresh their map at once, others only every so often.
 */
public final class Drain {

    private Drain() {}

    /** Whether clients may still be calling this former primary. */
    public static boolean isUnderWay(Snapshot snapshot, Member member) {
        if (member.handOver().isEmpty() || member.isDown()) {
            return false;
        }
        HandOverRecord record = member.handOver().get();
        if (member.isSilent()) {
            return !isOverdue(snapshot, record);
        }
        long count = member.answer().vitals().redirects();
        return record.redirects()
                .map(noted -> !isOverdue(snapshot, record)
                        && (noted.count() != count || !snapshot.hasPassed(Timings.CLIENTS_QUIET, noted.at())))
                .orElseGet(() -> member.serverIs(up -> !up.ownsSlots()) && !isOverdue(snapshot, record));
    }

    public static Optional<Action> note(Snapshot snapshot, Member member) {
        if (!member.serverIs(Server.Up::isReplica) || member.handOver().isEmpty()) {
            return Optional.empty();
        }
        HandOverRecord record = member.handOver().get();
        long count = member.answer().vitals().redirects();
        boolean due = record.redirects()
                .map(noted -> noted.count() != count
                        && snapshot.hasPassed(Timings.BETWEEN_REDIRECT_COUNTS, noted.at())
                        && !isOverdue(snapshot, record))
                .orElse(true);
        Annotation.Change counted = Annotation.HAND_OVER.to(record.withRedirects(count, snapshot.now()));
        return due
                ? Optional.of(new Annotate(member, counted, "counting the redirects of " + member))
                : Optional.empty();
    }

    private static boolean isOverdue(Snapshot snapshot, HandOverRecord record) {
        return snapshot.hasPassed(
                Duration.ofSeconds(snapshot.desired().rollout().drainSeconds()), record.at());
    }

    /** Whether an action is the first count of a former primary's redirects, which confirms its hand-over. */
    public static boolean begins(Annotate action) {
        return action.change().annotation() == Annotation.HAND_OVER
                && action.member().handOver().flatMap(HandOverRecord::redirects).isEmpty();
    }
}
