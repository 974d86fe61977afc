package dev.baton.controller.plan.query;

import dev.baton.controller.model.Snapshot;
import dev.baton.controller.model.member.HandOverRecord;
import dev.baton.controller.model.member.Member;
import java.time.Duration;
import java.util.Optional;

/** What is known of a primary's attempts to hand over. */
public final class HandOverAttempts {
    // The replica tries for two seconds. Beyond that, an attempt counts for as long as its primary reports the pause.
    private static final Duration ATTEMPT = Duration.ofMillis(2500);

    private HandOverAttempts() {}

    /** Whether this member is handing over right now, at Baton's request or its own stop script's. */
    public static boolean isUnderWay(Snapshot snapshot, Member member) {
        return member.serverIs(up -> up.self().ownsSlots() && up.vitals().handingOver())
                || ofThisTerm(member)
                        .filter(attempt -> attempt.error().isEmpty() && !snapshot.hasPassed(ATTEMPT, attempt.at()))
                        .isPresent();
    }

    public static Optional<HandOverRecord> ofThisTerm(Member member) {
        return member.handOver()
                .filter(record ->
                        member.serverIs(up -> up.self().ownsSlots() && up.self().epoch() == record.epoch()));
    }
}
