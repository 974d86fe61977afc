package dev.baton.controller.plan.rules;

import dev.baton.controller.model.Snapshot;
import dev.baton.controller.model.member.Member;
import dev.baton.controller.model.member.MemberPod;
import dev.baton.controller.model.server.ClusterNode;
import dev.baton.controller.model.server.Slots;
import dev.baton.controller.model.topology.Shard;
import dev.baton.controller.plan.action.Action;
import dev.baton.controller.plan.action.Action.DeletePod;
import dev.baton.controller.plan.action.Action.HandOver;
import dev.baton.controller.plan.action.Action.Migrate;
import dev.baton.controller.plan.action.Action.OnMember;
import dev.baton.controller.plan.action.Action.Restart;
import dev.baton.controller.plan.action.Action.Retire;
import dev.baton.controller.plan.action.Action.TakeDown;
import dev.baton.controller.plan.action.Reason;
import dev.baton.controller.plan.action.Wait;
import dev.baton.controller.plan.query.DueSettings;
import dev.baton.controller.plan.query.HandOverAttempts;
import dev.baton.controller.plan.query.Reachability;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** When slots may move. {@link SafetyRule} names each rule. */
final class MigrationRules {
    private MigrationRules() {}

    static Optional<Wait> betweenWholeShards(Action action, Snapshot snapshot, List<Action> planned) {
        if (!(action instanceof Migrate(Member source, Member target, Slots slots, Migrate.Method method))) {
            return Optional.empty();
        }
        return Stream.of(source, target)
                .flatMap(end -> whyNotWhole(snapshot, snapshot.shardOf(end), planned).stream())
                .findFirst()
                // Its maxmemory must be in force, and its I/O threads stopped.
                .or(() -> Stream.of(source, target)
                        .filter(end -> DueSettings.isDue(snapshot, end))
                        .findFirst()
                        .map(end -> end + " has yet to get its settings"))
                .or(() -> knows(source, target) && knows(target, source)
                        ? Optional.empty()
                        : Optional.of("the two primaries have yet to hear from each other"))
                .map(why ->
                        new Wait(action.shard(), Reason.RESHARDING, "slots " + slots + " wait to move (" + why + ")"));
    }

    static Optional<Wait> noRollWhileSlotsMove(Action action, Snapshot snapshot, List<Action> planned) {
        boolean byChoice = switch (action) {
            case Retire retire -> true;
            case Restart restart -> !restart.member().isDown();
            case DeletePod delete -> delete.member().isUp();
            case HandOver handOver -> !handOver.member().podIs(MemberPod::terminating);
            default -> false;
        };
        if (!byChoice) {
            return Optional.empty();
        }
        Shard shard = snapshot.shardOf(((OnMember) action).member());
        boolean moving = isBusy(snapshot, shard)
                || planned.stream()
                        .anyMatch(earlier -> earlier instanceof Migrate migrate
                                && (migrate.member().id().shard() == shard.index()
                                        || migrate.target().id().shard() == shard.index()));
        return moving
                ? Optional.of(
                        Wait.inShard(shard.index(), Reason.HELD_BY_RULE, "its pods wait until its slots have moved"))
                : Optional.empty();
    }

    private static Optional<String> whyNotWhole(Snapshot snapshot, Shard shard, List<Action> planned) {
        if (shard.members().size() < snapshot.desired().membersPerShard()) {
            return Optional.of("shard " + shard.index() + " lacks a member");
        }
        if (isBusy(snapshot, shard)
                || shard.members().stream().anyMatch(member -> HandOverAttempts.isUnderWay(snapshot, member))
                || shard.leader().filter(Member::isRetired).isPresent()
                || planned.stream()
                        .anyMatch(earlier -> (earlier instanceof HandOver || earlier instanceof TakeDown)
                                && earlier.shard().orElseThrow() == shard.index())) {
            return Optional.of("shard " + shard.index() + " is busy");
        }
        // The ACL has the user that the other shard signs in as.
        return shard.members().stream()
                .flatMap(member -> shard
                        .whyNotSynced(member)
                        .or(() -> snapshot.hasAcl(member) ? Optional.empty() : Optional.of("loading the ACL"))
                        .or(() -> Reachability.whyUnreachable(snapshot, member))
                        .or(() -> Reachability.whyRefusing(member))
                        .map(why -> member + ": " + why)
                        .stream())
                .findFirst();
    }

    // A server that does not answer may be the other end of any migration.
    private static boolean isBusy(Snapshot snapshot, Shard shard) {
        Stream<Member> witnesses =
                shard.all().stream().anyMatch(Member::isSilent) ? snapshot.everyMember() : shard.all().stream();
        return witnesses.anyMatch(member -> member.serverIs(up -> up.transfers().isRunning()))
                || shard.leader()
                        .filter(leader -> leader.serverIs(up -> up.transfers().hasMarks()))
                        .isPresent();
    }

    // The target claims the slots with an epoch above all that it knows of, so it must know the source's.
    private static boolean knows(Member viewer, Member other) {
        ClusterNode truth = other.up().orElseThrow().self();
        return viewer.serverIs(up -> up.peer(truth.id()).filter(truth::equals).isPresent());
    }
}
