package dev.baton.controller.plan.query;

import dev.baton.controller.model.Snapshot;
import dev.baton.controller.model.Timings;
import dev.baton.controller.model.member.HandOverRecord;
import dev.baton.controller.model.member.Member;
import java.util.Optional;

/** What is known of a primary's attempts to hand over. */
public final class HandOverAttempts {

    private HandOverAttempts() {}

    /** Whether this member is handing over right now, at Baton's request or its own stop script's. */
    public static boolean isUnderWay(Snapshot snapshot, Member member) {
        return member.serverIs(up -> up.ownsSlots() && up.vitals().handingOver())
                || ofThisTerm(member)
                        .filter(attempt -> attempt.error().isEmpty()
                                && !snapshot.hasPassed(Timings.HAND_OVER_ATTEMPT, attempt.at()))
                        .isPresent();
    }

    public static Optional<HandOverRecord> ofThisTerm(Member member) {
        return member.handOver()
                .filter(record ->
                        member.serverIs(up -> up.ownsSlots() && up.self().epoch() == record.epoch()));
    }
}
