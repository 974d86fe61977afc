package dev.baton.controller.plan.steps.topology;

import static java.util.function.Predicate.not;

import dev.baton.controller.model.Snapshot;
import dev.baton.controller.model.member.Member;
import dev.baton.controller.model.server.ClusterNode;
import dev.baton.controller.model.server.Server;
import dev.baton.controller.model.server.Slots;
import dev.baton.controller.model.topology.Shard;
import dev.baton.controller.plan.action.Action;
import dev.baton.controller.plan.action.Proposal;
import dev.baton.controller.plan.action.Reason;
import dev.baton.controller.plan.action.Step;
import dev.baton.controller.plan.query.BestCopy;
import dev.baton.controller.plan.query.Doubts;
import dev.baton.controller.plan.query.DueSettings;
import dev.baton.controller.plan.query.Election;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.Stream;

/**
 * Gives every shard a primary and every slot an owner. Forming a cluster is the case where no shard has ever had one.
 *
 * <p>A shard with no primary goes to its heir, the member with the best copy. If no member has any copy, the loss is
 * recorded first. {@code RepairRules} hold all of this back while a better copy may exist.
 */
public record RestorePrimaries(Snapshot snapshot, Consumer<Proposal> out) implements Step {

    private static final String ASTRAY = "follows another shard's primary and cannot take slots";

    @Override
    public void propose() {

        Slots unowned = snapshot.unownedSlots();
        List<Shard> claimants = unowned.isEmpty() ? List.of() : snapshot.shards();
        Slots recorded =
                Slots.union(claimants.stream().map(shard -> shard.lastSeen().slots()));
        Slots reported = Slots.union(claimants.stream().map(RestorePrimaries::reportedBy));
        for (Shard shard : snapshot.shards()) {
            Slots due = unowned.isEmpty()
                    ? Slots.NONE
                    : slotsDue(shard, recorded, reported).within(unowned);
            // Two shards can both have been seen last with a slot that has moved between them.
            unowned = unowned.minus(due);
            shard.primary().ifPresentOrElse(primary -> lookAfter(shard, primary, due), () -> findPrimary(shard, due));
        }
    }

    // A slot goes back where its keys are: by the record, or else by the word of a restarted primary.
    private Slots slotsDue(Shard shard, Slots recorded, Slots reported) {
        Slots unclaimed =
                Slots.evenShare(shard.index(), snapshot.desired().shards()).minus(reported);
        return shard.lastSeen().slots().plus(reportedBy(shard).plus(unclaimed).minus(recorded));
    }

    private static Slots reportedBy(Shard shard) {
        return Slots.union(shard.reported().map(ClusterNode::slots));
    }

    private void lookAfter(Shard shard, Member primary, Slots due) {
        if (!due.isEmpty()) {
            out.accept(new Action.AssignSlots(primary, due, List.of()));
        }
        // With no volume and no replica left, a primary whose process restarts keeps its slots and loses their keys.
        Server.Up server = primary.answer();
        boolean restarted = !shard.lastSeen().runId().orElse(server.runId()).equals(server.runId());
        boolean emptied =
                restarted && primary.volume().isEmpty() && server.vitals().startedEmpty();
        if (emptied && !BestCopy.isRecorded(snapshot, primary)) {
            out.accept(new Action.RecordLoss(primary, shard.slots()));
        }
    }

    private void findPrimary(Shard shard, Slots due) {
        Slots slots = shard.slots().plus(due);
        Optional<Member> heir = BestCopy.heir(snapshot, shard);
        if (shard.vacant() && !snapshot.isSpare(shard)) {
            findLeader(shard, heir).ifPresent(out);
        }
        List<Member> members = shard.members();
        if (!slots.isEmpty() && !members.isEmpty() && members.stream().allMatch(snapshot::followsAnotherShard)) {
            out.accept(Doubts.awaitRescue(members.getFirst(), ASTRAY));
        }
        if (heir.isEmpty() || slots.isEmpty()) {
            return;
        }
        Server.Up server = heir.get().answer();
        boolean hadData = shard.hasServed();
        boolean hasCopy = BestCopy.hasCopy(server);
        if (!hadData
                && !hasCopy
                && !isPastItsFirstSettings()
                && !snapshot.isOutdated(heir.get())
                && !DueSettings.hasTheSpecs(snapshot, heir.get())) {
            out.accept(Reason.CONVERGING.at(heir.get(), heir.get() + " gets its slots once it has spec.config"));
            return;
        }
        if (hadData && !hasCopy && !BestCopy.isRecorded(snapshot, heir.get())) {
            out.accept(new Action.RecordLoss(heir.get(), slots));
        } else if (server.isReplica()) {
            // It stands for election only if it knows that its primary had slots.
            boolean stands = shard.owner()
                    .filter(it -> server.isReplicaOf(it.id()) && server.knowsAsOwner(it.id()))
                    .isPresent();
            boolean canBeElected = stands && Election.isWinnable(snapshot, server);
            out.accept(new Action.Promote(
                    heir.get(), canBeElected ? Action.Promote.Mode.FORCE : Action.Promote.Mode.TAKEOVER));
        } else if (knowsEveryPrimary(server)) {
            out.accept(new Action.AssignSlots(heir.get(), slots, lostOwners(shard, server)));
        }
    }

    // An edit that comes while the shards form must not leave some of them without slots.
    private boolean isPastItsFirstSettings() {
        return snapshot.shards().stream()
                        .anyMatch(shard -> !shard.claims().isEmpty()
                                || !shard.lastSeen().slots().isEmpty())
                && !snapshot.settingsAreAccepted();
    }

    // A server takes no slot that it lists under another node, and it may have missed the shard's last owner.
    private List<ClusterNode> lostOwners(Shard shard, Server.Up heir) {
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
    private Optional<Proposal> findLeader(Shard shard, Optional<Member> heir) {
        List<Member> members = shard.members();
        if (!members.stream().allMatch(member -> member.serverIs(Server.Up::isReplica))) {
            return Optional.empty();
        }
        // Promoting such a member would give it the other shard's slots.
        if (snapshot.everySlotHasOnePrimary() && members.stream().allMatch(snapshot::followsAnotherShard)) {
            return members.stream().findFirst().map(member -> Doubts.awaitRescue(member, ASTRAY));
        }
        return heir.filter(not(Member::isRetired))
                .map(member -> new Action.Promote(member, Action.Promote.Mode.TAKEOVER));
    }

    // Otherwise the epoch that it picks could be lower than the lost owner's.
    private boolean knowsEveryPrimary(Server.Up server) {
        return snapshot.voters().allMatch(voter -> server.knowsAsOwner(voter.id()));
    }
}
