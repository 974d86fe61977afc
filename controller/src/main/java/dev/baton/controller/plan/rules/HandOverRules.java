package dev.baton.controller.plan.rules;

import dev.baton.controller.model.Snapshot;
import dev.baton.controller.model.member.Member;
import dev.baton.controller.model.member.MemberPod;
import dev.baton.controller.plan.action.Action;
import dev.baton.controller.plan.action.Action.HandOver;
import dev.baton.controller.plan.action.Action.Promote;
import dev.baton.controller.plan.action.Reason;
import dev.baton.controller.plan.action.Wait;
import dev.baton.controller.plan.query.Election;
import dev.baton.controller.plan.query.HandOverAttempts;
import dev.baton.controller.plan.query.Reachability;
import java.util.List;
import java.util.Optional;

/** When a primary may hand over. No rule here has a timeout. {@link SafetyRule} names each one. */
final class HandOverRules {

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
            return Reachability.whyUnreachable(snapshot, replica)
                    .or(() -> replica.podIs(MemberPod::ready)
                            ? Optional.empty()
                            : Optional.of("its pod is not ready yet"))
                    // Where the primary refuses clients too, waiting would spare them nothing.
                    .or(() -> Reachability.whyRefusing(replica)
                            .filter(why ->
                                    Reachability.whyRefusing(handOver.member()).isEmpty()))
                    .map(why -> defer(handOver, why));
        }
        return Optional.empty();
    }

    static Optional<Wait> oneAtATime(Action action, Snapshot snapshot, List<Action> planned) {
        if (!(action instanceof HandOver handOver)) {
            return Optional.empty();
        }
        boolean busy = planned.stream().anyMatch(earlier -> earlier instanceof HandOver || earlier instanceof Promote)
                || snapshot.everyMember().anyMatch(member -> HandOverAttempts.isUnderWay(snapshot, member));
        return busy
                ? Optional.of(new Wait(
                        action.shard(),
                        Reason.HELD_BY_RULE,
                        "primary " + handOver.member() + " waits for its turn to hand over"))
                : Optional.empty();
    }

    private static Wait defer(HandOver handOver, String why) {
        return new Wait(
                handOver.shard(),
                Reason.PRIMARY_DEFERRED,
                "primary " + handOver.member() + " waits for replica " + handOver.replica() + " (" + why + ")");
    }
}
