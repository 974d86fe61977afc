package dev.baton.controller.plan;

import dev.baton.controller.model.HandOverRecord;
import dev.baton.controller.model.Member;
import dev.baton.controller.model.MemberPod;
import dev.baton.controller.model.Snapshot;
import dev.baton.controller.plan.Action.HandOver;
import dev.baton.controller.plan.Action.Promote;
import java.time.Duration;
import java.util.List;
import java.util.Optional;

/** When a primary may hand over. No rule here has a timeout. {@link SafetyRule} names each one. */
final class HandOverRules {

    // The replica tries for two seconds. Beyond that, an attempt counts for as long as its primary reports the pause.
    private static final Duration ATTEMPT = Duration.ofMillis(2500);

    private HandOverRules() {}

    // An unsynced replica answers OK to CLUSTER FAILOVER, and its primary then pauses writes for nothing.
    static Optional<Wait> successorIsSynced(Action action, Snapshot snapshot, List<Action> planned) {
        if (action instanceof HandOver handOver) {
            return snapshot.shardOf(handOver.member())
                    .whyNotSynced(handOver.replica())
                    .map(why -> defer(handOver, why));
        }
        return Optional.empty();
    }

    static Optional<Wait> successorIsKnown(Action action, Snapshot snapshot, List<Action> planned) {
        if (action instanceof HandOver handOver
                && handOver.replica().serverIs(up -> !Election.isWinnable(snapshot, up))) {
            return Optional.of(defer(handOver, "most primaries do not list it as a replica yet"));
        }
        return Optional.empty();
    }

    static Optional<Wait> successorIsReachable(Action action, Snapshot snapshot, List<Action> planned) {
        if (action instanceof HandOver handOver) {
            Member replica = handOver.replica();
            return Routes.whyUnreachable(snapshot, replica)
                    .or(() -> replica.podIs(MemberPod::ready)
                            ? Optional.empty()
                            : Optional.of("its pod is not ready yet"))
                    // Where the primary refuses clients too, waiting would spare them nothing.
                    .or(() -> Routes.whyRefusing(replica)
                            .filter(why -> Routes.whyRefusing(handOver.member()).isEmpty()))
                    .map(why -> defer(handOver, why));
        }
        return Optional.empty();
    }

    static Optional<Wait> oneAtATime(Action action, Snapshot snapshot, List<Action> planned) {
        if (!(action instanceof HandOver handOver)) {
            return Optional.empty();
        }
        boolean busy = planned.stream().anyMatch(earlier -> earlier instanceof HandOver || earlier instanceof Promote)
                || snapshot.everyMember().anyMatch(member -> isUnderWay(snapshot, member));
        return busy
                ? Optional.of(new Wait(
                        action.shard(),
                        Reason.HELD_BY_RULE,
                        "primary " + handOver.member() + " waits for its turn to hand over"))
                : Optional.empty();
    }

    /** Whether this member is handing over right now, at Baton's request or its own stop script's. */
    static boolean isUnderWay(Snapshot snapshot, Member member) {
        return member.serverIs(up -> up.self().ownsSlots() && up.vitals().handingOver())
                || attemptOfThisTerm(member)
                        .filter(attempt -> attempt.error().isEmpty() && !snapshot.hasPassed(ATTEMPT, attempt.at()))
                        .isPresent();
    }

    static Optional<HandOverRecord> attemptOfThisTerm(Member member) {
        return member.handOver()
                .filter(record ->
                        member.serverIs(up -> up.self().ownsSlots() && up.self().epoch() == record.epoch()));
    }

    private static Wait defer(HandOver handOver, String why) {
        return new Wait(
                handOver.shard(),
                Reason.PRIMARY_DEFERRED,
                "primary " + handOver.member() + " waits for replica " + handOver.replica() + " (" + why + ")");
    }
}
