package dev.baton.controller.plan.rules;

import dev.baton.controller.model.Snapshot;
import dev.baton.controller.model.member.Member;
import dev.baton.controller.model.member.MemberPod;
import dev.baton.controller.model.server.Server;
import dev.baton.controller.plan.action.Effect.ChoosesCopy;
import dev.baton.controller.plan.action.Effect.PausesWrites;
import dev.baton.controller.plan.action.Reason;
import dev.baton.controller.plan.action.Wait;
import dev.baton.controller.plan.query.Election;
import dev.baton.controller.plan.query.HandOverAttempts;
import dev.baton.controller.plan.query.Reachability;
import java.util.Optional;

/** When a primary may hand over. No rule here has a timeout. {@link SafetyRule} names each one. */
final class HandOverRules {

    private HandOverRules() {}

    // An unsynced replica answers OK to CLUSTER FAILOVER, and its primary then pauses writes for nothing.
    static Optional<Wait> successorIsSynced(PausesWrites pause, Pass pass) {
        return pass.snapshot()
                .shardOf(pause.primary())
                .whyNotSynced(pause.successor())
                .map(why -> defer(pause, why));
    }

    static Optional<Wait> successorIsKnown(PausesWrites pause, Pass pass) {
        return pause.successor().serverIs(up -> !Election.isWinnable(pass.snapshot(), up))
                ? Optional.of(defer(pause, "most primaries do not list it as a replica yet"))
                : Optional.empty();
    }

    static Optional<Wait> successorIsReachable(PausesWrites pause, Pass pass) {
        Member replica = pause.successor();
        return Reachability.whyUnreachable(pass.snapshot(), replica)
                .or(() -> replica.podIs(MemberPod::ready) ? Optional.empty() : Optional.of("its pod is not ready yet"))
                // Where the primary refuses clients too, waiting would spare them nothing.
                .or(() -> Reachability.whyRefusing(replica)
                        .filter(why -> Reachability.whyRefusing(pause.primary()).isEmpty()))
                .map(why -> defer(pause, why));
    }

    static Optional<Wait> oneAtATime(PausesWrites pause, Pass pass) {
        Snapshot snapshot = pass.snapshot();
        boolean busy = pass.earlier(PausesWrites.class).findAny().isPresent()
                || pass.earlier(ChoosesCopy.class)
                        .anyMatch(choice -> choice.heir().serverIs(Server.Up::isReplica))
                || snapshot.everyMember().anyMatch(member -> HandOverAttempts.isUnderWay(snapshot, member));
        return busy
                ? Wait.hold(pause.primary().id(), "primary " + pause.primary() + " waits for its turn to hand over")
                : Optional.empty();
    }

    private static Wait defer(PausesWrites pause, String why) {
        return Wait.inShard(
                pause.primary().id().shard(),
                Reason.PRIMARY_DEFERRED,
                "primary " + pause.primary() + " waits for replica " + pause.successor() + " (" + why + ")");
    }
}
