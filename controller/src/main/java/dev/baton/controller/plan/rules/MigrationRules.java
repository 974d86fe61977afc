package dev.baton.controller.plan.rules;

import dev.baton.controller.model.Snapshot;
import dev.baton.controller.model.member.Member;
import dev.baton.controller.model.server.ClusterNode;
import dev.baton.controller.model.topology.Shard;
import dev.baton.controller.plan.action.Effect;
import dev.baton.controller.plan.action.Reason;
import dev.baton.controller.plan.action.Wait;
import dev.baton.controller.plan.query.DueSettings;
import dev.baton.controller.plan.query.HandOverAttempts;
import dev.baton.controller.plan.query.Reachability;
import java.util.Optional;
import java.util.stream.Stream;

/** When slots may move. {@link SafetyRule} names each rule. */
final class MigrationRules {
    private MigrationRules() {}

    static Optional<Wait> betweenWholeShards(Effect.MovesSlots effect, Pass pass) {
        Snapshot snapshot = pass.snapshot();
        Member source = effect.source();
        Member target = effect.target();
        return Stream.of(source, target)
                .flatMap(end -> whyNotWhole(pass, snapshot.shardOf(end)).stream())
                .findFirst()
                // Its maxmemory must be in force, and its I/O threads stopped.
                .or(() -> Stream.of(source, target)
                        .filter(new DueSettings(snapshot)::isDue)
                        .findFirst()
                        .map(end -> end + " has yet to get its settings"))
                .or(() -> knows(source, target) && knows(target, source)
                        ? Optional.empty()
                        : Optional.of("the two primaries have yet to hear from each other"))
                .map(why -> Reason.RESHARDING.at(source, "slots " + effect.slots() + " wait to move (" + why + ")"));
    }

    static Optional<Wait> podStays(Effect.EndsServer effect, Pass pass) {
        Member member = effect.member();
        return member.isDown() ? Optional.empty() : untilSlotsHaveMoved(member, pass);
    }

    static Optional<Wait> primaryStays(Effect.PausesWrites effect, Pass pass) {
        Member primary = effect.primary();
        return primary.isStopping() ? Optional.empty() : untilSlotsHaveMoved(primary, pass);
    }

    static Optional<Wait> filesStay(Effect.GivesUpFiles effect, Pass pass) {
        Member member = effect.member();
        return member.isRetired() ? Optional.empty() : untilSlotsHaveMoved(member, pass);
    }

    private static Optional<Wait> untilSlotsHaveMoved(Member member, Pass pass) {
        Shard shard = pass.snapshot().shardOf(member);
        boolean moving = isBusy(pass.snapshot(), shard)
                || pass.earlier(Effect.MovesSlots.class)
                        .flatMap(move -> Stream.of(move.source(), move.target()))
                        .anyMatch(end -> end.shard() == shard.index());
        return moving ? Wait.hold(member, "its pods wait until its slots have moved") : Optional.empty();
    }

    private static Optional<String> whyNotWhole(Pass pass, Shard shard) {
        Snapshot snapshot = pass.snapshot();
        if (shard.members().size() < snapshot.desired().membersPerShard()) {
            return Optional.of("shard " + shard.index() + " lacks a member");
        }
        if (isBusy(snapshot, shard)
                || shard.members().stream().anyMatch(member -> HandOverAttempts.isUnderWay(snapshot, member))
                || shard.leader().filter(Member::isRetired).isPresent()
                || pass.leaving(shard).isPresent()) {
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
        ClusterNode truth = other.answer().self();
        return viewer.serverIs(up -> up.peer(truth.id()).filter(truth::equals).isPresent());
    }
}
