package dev.baton.controller.plan.steps.topology;

import static java.util.Comparator.comparing;
import static java.util.function.Predicate.not;

import dev.baton.controller.model.Snapshot;
import dev.baton.controller.model.member.Member;
import dev.baton.controller.model.server.ClusterNode;
import dev.baton.controller.model.server.Replication;
import dev.baton.controller.model.server.Server;
import dev.baton.controller.model.server.Slots;
import dev.baton.controller.model.topology.Shard;
import dev.baton.controller.plan.action.Action.AssignSlots;
import dev.baton.controller.plan.action.Action.Promote;
import dev.baton.controller.plan.action.Action.RecordLoss;
import dev.baton.controller.plan.action.Proposal;
import dev.baton.controller.plan.action.Step;
import dev.baton.controller.plan.query.Doubts;
import dev.baton.controller.plan.query.Election;
import dev.baton.controller.plan.query.HeldStarts;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Gives every shard a primary and every slot an owner. Forming a cluster is the case where no shard has ever had one.
 *
 * <p>A shard with no primary goes to its heir, the member with the best copy. If no member has any copy, the loss is
 * recorded first. {@code RepairRules} hold all of this back while a better copy may exist.
 */
public final class RestorePrimaries implements Step {

    private static final Comparator<Server.Up> BY_COPY = comparing(Server.Up::hasLiveCopy)
            .thenComparing(up -> !up.hasDiverged())
            // It began with nothing and has taken writes. Keys on another member's disk are from before that.
            .thenComparing(up -> up.self().ownsSlots()
                    && up.vitals().startedEmpty()
                    && up.vitals().keys() > 0)
            .thenComparing(up -> up.vitals().keys() > 0)
            .thenComparingLong(up -> up.hasLiveCopy() || up.vitals().keys() > 0
                    ? up.replication().offset()
                    : 0L);

    @Override
    public List<Proposal> propose(Snapshot snapshot) {
        List<Proposal> proposals = new ArrayList<>();
        Slots unowned = snapshot.unownedSlots();
        for (Shard shard : snapshot.shards()) {
            Slots due =
                    unowned.isEmpty() ? Slots.NONE : slotsDue(snapshot, shard).within(unowned);
            // Two shards can both have been seen last with a slot that has moved between them.
            unowned = unowned.minus(due);
            shard.primary()
                    .ifPresentOrElse(
                            primary -> lookAfter(snapshot, shard, primary, due, proposals),
                            () -> findPrimary(snapshot, shard, due, proposals));
            HeldStarts.release(snapshot, shard, proposals);
        }
        return proposals;
    }

    // A slot goes back where it was, since that is where its keys are.
    private static Slots slotsDue(Snapshot snapshot, Shard shard) {
        Slots neverSeen = snapshot.shards().stream()
                .map(other -> other.lastSeen().slots())
                .reduce(Slots.evenShare(shard.index(), snapshot.desired().shards()), Slots::minus);
        return shard.lastSeen().slots().plus(neverSeen);
    }

    private static void lookAfter(Snapshot snapshot, Shard shard, Member primary, Slots due, List<Proposal> proposals) {
        if (!due.isEmpty()) {
            proposals.add(new AssignSlots(primary, due, List.of()));
        }
        // With no volume and no replica left, a primary whose process restarts keeps its slots and loses their keys.
        boolean emptied = primary.volume().isEmpty()
                && primary.serverIs(up -> up.vitals().startedEmpty()
                        && shard.lastSeen()
                                .runId()
                                .filter(not(up.vitals().runId()::equals))
                                .isPresent());
        if (emptied && !isRecorded(snapshot, primary)) {
            proposals.add(new RecordLoss(primary, shard.slots()));
        }
    }

    private static void findPrimary(Snapshot snapshot, Shard shard, Slots due, List<Proposal> proposals) {
        Slots slots = shard.slots().plus(due);
        Optional<Member> heir = heir(snapshot, shard);
        if (shard.vacant() && !snapshot.isSpare(shard)) {
            findLeader(snapshot, shard, heir).ifPresent(proposals::add);
        }
        if (heir.isEmpty() || slots.isEmpty()) {
            return;
        }
        Server.Up server = heir.get().up().orElseThrow();
        boolean hadData = shard.owner().isPresent() || !shard.lastSeen().slots().isEmpty();
        boolean hasCopy = server.hasLiveCopy() || server.vitals().keys() > 0;
        if (hadData && !hasCopy && !isRecorded(snapshot, heir.get())) {
            proposals.add(new RecordLoss(heir.get(), slots));
        } else if (server.isReplica()) {
            boolean canBeElected = shard.owner()
                            .filter(owner -> server.self().isReplicaOf(owner.id()))
                            .isPresent()
                    && Election.isWinnable(snapshot, server);
            proposals.add(new Promote(heir.get(), canBeElected ? Promote.Mode.FORCE : Promote.Mode.TAKEOVER));
        } else if (knowsEveryPrimary(snapshot, server)) {
            proposals.add(new AssignSlots(heir.get(), slots, lostOwners(snapshot, shard, server)));
        }
    }

    // A server takes no slot that it lists under another node, and it may have missed the shard's last owner.
    private static List<ClusterNode> lostOwners(Snapshot snapshot, Shard shard, Server.Up heir) {
        Stream<ClusterNode> earlier = heir.peers().values().stream()
                .filter(node ->
                        node.ownsSlots() && node.slots().minus(shard.slots()).isEmpty())
                .filter(node -> shard.owner()
                        .filter(owner -> !owner.id().equals(node.id()))
                        .isPresent())
                .filter(node -> !snapshot.isHeard(node.id())
                        && snapshot.servers().noneMatch(up -> up.id().equals(node.id())));
        return Stream.concat(shard.owner().stream(), earlier).toList();
    }

    // A vacant shard has nothing to lose, but it needs a server that is not a replica to take slots.
    private static Optional<Proposal> findLeader(Snapshot snapshot, Shard shard, Optional<Member> heir) {
        List<Member> members = shard.members();
        if (!members.stream().allMatch(member -> member.serverIs(Server.Up::isReplica))) {
            return Optional.empty();
        }
        // Promoting such a member would give it the other shard's slots.
        if (snapshot.everySlotHasOnePrimary() && members.stream().allMatch(snapshot::followsAnotherShard)) {
            return members.stream()
                    .findFirst()
                    .map(member -> Doubts.awaitRescue(member, "follows another shard's primary and cannot take slots"));
        }
        return heir.filter(not(Member::isRetired)).map(member -> new Promote(member, Promote.Mode.TAKEOVER));
    }

    // Otherwise the epoch that it picks could be lower than the lost owner's.
    private static boolean knowsEveryPrimary(Snapshot snapshot, Server.Up server) {
        return snapshot.voters()
                .allMatch(voter ->
                        server.peer(voter.id()).filter(ClusterNode::ownsSlots).isPresent());
    }

    private static Optional<Member> heir(Snapshot snapshot, Shard shard) {
        return shard.all().stream()
                .filter(member -> member.isUp() && !snapshot.followsAnotherShard(member))
                .filter(member -> shard.all().stream().noneMatch(other -> isFedBy(member, other)))
                .max(comparing((Member member) -> hasServedSinceALoss(snapshot, member))
                        .thenComparing(member -> member.up().orElseThrow(), BY_COPY)
                        .thenComparing(member -> !member.isRetired() && !member.isStopping())
                        .thenComparing(member -> member.serverIs(not(Server.Up::isReplica)))
                        // Or a member that starts a moment later would have the same loss recorded again.
                        .thenComparing(member -> isRecorded(snapshot, member))
                        // The start script may be promoting one of two equal replicas too. It takes the lowest node id.
                        .thenComparing(
                                member -> member.up()
                                        .filter(Server.Up::isReplica)
                                        .map(Server.Up::id)
                                        .orElse(""),
                                Comparator.reverseOrder())
                        .thenComparing(Member::id, Comparator.reverseOrder()));
    }

    // A member that returns after its shard was given up tells of the lost owner, at an epoch that may be the higher.
    // Promoting it would drop every write since.
    private static boolean hasServedSinceALoss(Snapshot snapshot, Member member) {
        Shard shard = snapshot.shardOf(member);
        Optional<String> owner = shard.owner().map(ClusterNode::id);
        return isRecorded(snapshot, member)
                && member.serverIs(up -> up.self().ownsSlots()
                        && up.vitals().keys() > 0
                        // If another was seen as primary since, or the owner is its own replica, it has missed an
                        // election.
                        && shard.lastSeen()
                                .runId()
                                .equals(Optional.of(up.vitals().runId()))
                        && owner.flatMap(up::peer)
                                .filter(node -> node.isReplicaOf(up.id()))
                                .isEmpty());
    }

    private static boolean isFedBy(Member replica, Member source) {
        return source.serverIs(from -> from.self().ownsSlots()
                && replica.serverIs(up ->
                        up.self().isReplicaOf(from.id()) && up.replication().link() == Replication.Link.UP));
    }

    private static boolean isRecorded(Snapshot snapshot, Member member) {
        return member.serverIs(up -> snapshot.losses().stream()
                .anyMatch(loss -> loss.runId().equals(up.vitals().runId())));
    }
}
