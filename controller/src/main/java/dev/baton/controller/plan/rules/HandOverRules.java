package dev.baton.controller.plan.rules;

import dev.baton.controller.model.Snapshot;
import dev.baton.controller.model.member.Member;
import dev.baton.controller.model.server.Server;
import dev.baton.controller.plan.action.Effect;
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
    static Optional<Wait> successorIsSynced(Effect.PausesWrites pause, Pass pass) {
        return pass.snapshot()
                .shardOf(pause.primary())
                .whyNotSynced(pause.successor())
                .map(why -> defer(pause, why));
    }

    static Optional<Wait> successorIsKnown(Effect.PausesWrites pause, Pass pass) {
        return pause.successor().serverIs(up -> !Election.isWinnable(pass.snapshot(), up))
                ? Optional.of(defer(pause, "most primaries do not list it as a replica yet"))
                : Optional.empty();
    }

    static Optional<Wait> successorIsReachable(Effect.PausesWrites pause, Pass pass) {
        Member replica = pause.successor();
        return Reachability.whyUnreachable(pass.snapshot(), replica)
                .or(() -> replica.isReady() ? Optional.empty() : Optional.of("its pod is not ready yet"))
                // A pod stays ready through a restart in place, so its probe may have yet to let it become a source.
                .or(() -> !replica.serverIs(up -> up.access().acceptsReplicas())
                                && !pause.primary().isStopping()
                        ? Optional.of("it takes no replicas yet")
                        : Optional.empty())
                // Where the primary refuses clients too, waiting would spare them nothing.
                .or(() -> Reachability.whyRefusing(replica)
                        .filter(why -> Reachability.whyRefusing(pause.primary()).isEmpty()))
                .map(why -> defer(pause, why));
    }

    static Optional<Wait> oneAtATime(Effect.PausesWrites pause, Pass pass) {
        Snapshot snapshot = pass.snapshot();
        // A new primary is one more voter, so the successor may no longer have a majority.
        boolean busy = pass.earlier(Effect.PausesWrites.class).findAny().isPresent()
                || pass.earlier(Effect.ChoosesCopy.class)
                        .anyMatch(choice -> !choice.heir().serverIs(Server.Up::ownsSlots))
                || snapshot.everyMember().anyMatch(member -> HandOverAttempts.isUnderWay(snapshot, member));
        return busy
                ? Wait.hold(pause.primary(), "primary " + pause.primary() + " waits for its turn to hand over")
                : Optional.empty();
    }

    private static Wait defer(Effect.PausesWrites pause, String why) {
        return Reason.PRIMARY_DEFERRED.at(
                pause.primary(),
                "primary " + pause.primary() + " waits for replica " + pause.successor() + " (" + why + ")");
    }

    // A server that ends a long load takes its peers for silent. With the reports from when the successor was away, it
    // can declare that one failed, and the election that follows loses writes. That is over once it hears the
    // successor.
    static Optional<Wait> nobodyIsWakingUp(Effect.PausesWrites pause, Pass pass) {
        Member primary = pause.primary();
        if (primary.isStopping()) {
            return Optional.empty();
        }
        return pass.snapshot()
                .members()
                .flatMap(member -> awaitedFrom(member, pause.successor()).stream())
                .findFirst()
                .flatMap(awaited -> Wait.hold(primary, "primary " + primary + " waits until " + awaited));
    }

    private static Optional<String> awaitedFrom(Member member, Member successor) {
        if (member.isSilent(Server.Silence.LOADING)) {
            return Optional.of(member + " has loaded its data");
        }
        boolean deaf = !member.isReady()
                && !member.is(successor)
                && member.serverIs(up -> !up.hasLiveCopy()
                        && successor
                                .up()
                                .flatMap(it -> up.peer(it.id()))
                                .filter(seen -> !seen.isConnected())
                                .isPresent());
        return deaf ? Optional.of(member + ", which has just started, hears " + successor) : Optional.empty();
    }
}
