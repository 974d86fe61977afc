package dev.baton.controller.plan;

import dev.baton.controller.model.ClusterNode;
import dev.baton.controller.model.Member;
import dev.baton.controller.model.Replication;
import dev.baton.controller.model.Server;
import dev.baton.controller.model.Shard;
import dev.baton.controller.model.Slots;
import dev.baton.controller.model.Snapshot;
import dev.baton.controller.plan.Action.AssignSlots;
import dev.baton.controller.plan.Action.Forget;
import dev.baton.controller.plan.Action.OnMember;
import dev.baton.controller.plan.Action.Promote;
import dev.baton.controller.plan.Action.RecordLoss;
import dev.baton.controller.plan.Action.Release;
import dev.baton.controller.plan.Action.Replicate;
import java.time.Duration;
import java.util.List;
import java.util.Optional;

/** When a repair may act. In doubt it does not, and says what it needs. {@link SafetyRule} names each rule. */
final class RepairRules {

    // Where the cluster can elect a primary by itself, it has done so by now.
    private static final Duration ELECTION = Duration.ofSeconds(30);

    /** No message advises deleting what may hold data. The docs say how, and what it costs. */
    static final String GIVING_UP = ". If that copy is not needed, see \"Giving up a copy\" in docs/faults.md";

    private RepairRules() {}

    static Optional<Wait> bestCopyInherits(Action action, Snapshot snapshot, List<Action> planned) {
        if (!(action instanceof Promote || action instanceof RecordLoss || action instanceof AssignSlots)) {
            return Optional.empty();
        }
        Member heir = ((OnMember) action).member();
        Shard shard = snapshot.shardOf(heir);
        if (shard.isPrimary(heir)) {
            return Optional.empty();
        }
        boolean liveCopy = heir.serverIs(Server.Up::hasLiveCopy);
        boolean current = liveCopy && heir.serverIs(up -> !up.hasDiverged() && !up.hasGap(Replication.Gap.FELL_BEHIND));
        for (Member other : shard.all()) {
            // A start script that still holds its server back cannot reach the replica, so Baton promotes it.
            boolean yields = liveCopy && HeldStarts.isHeld(snapshot, other);
            if (other.isSilent() && !yields && !Approval.givesUp(snapshot, other)) {
                return Optional.of(awaitSilent(snapshot, other));
            }
            // A pod's status can lag behind a server that has started, and even taken over.
            if (other.isDown() && other.pod().isPresent() && snapshot.isHeard(other)) {
                return Optional.of(Wait.inShard(
                        shard.index(),
                        Reason.HELD_BY_RULE,
                        other + " seems gone, but other servers still hear from it"));
            }
            // A replica that followed its primary to the end is newer than any disk.
            if (!current && other.mayHideData() && !other.isSilent() && !isSpent(shard, other)) {
                return Optional.of(awaitVolume(shard.index(), other));
            }
            if (!liveCopy
                    && snapshot.followsAnotherShard(other)
                    && other.serverIs(up -> up.vitals().keys() > 0)) {
                return Optional.of(awaitRescue(other, "may hold the best copy, but follows another shard's primary"));
            }
        }
        if (wouldTakeSlotsBack(snapshot, heir)) {
            return Optional.of(Wait.inShard(
                    shard.index(), Reason.HELD_BY_RULE, heir + " has yet to hear that slots have left its shard"));
        }
        // Kubernetes can be wrong about a pod, as after a forced deletion. The servers must have lost the owner too.
        boolean linked = heir.serverIs(up -> up.replication().link() == Replication.Link.UP);
        boolean ownerHeard = shard.owner()
                .filter(owner -> snapshot.isHeard(owner.id()) || (linked && !snapshot.isFailing(owner.id())))
                .isPresent();
        return ownerHeard
                ? Optional.of(Wait.inShard(
                        shard.index(),
                        Reason.HELD_BY_RULE,
                        "its primary seems gone, but other servers still hear from it"))
                : Optional.empty();
    }

    // A replica claims all that it believes its primary had. The shard that has those slots now would drop their keys.
    private static boolean wouldTakeSlotsBack(Snapshot snapshot, Member heir) {
        Slots believed = heir.up()
                .flatMap(up -> up.self().follows().flatMap(up::peer))
                .map(ClusterNode::slots)
                .orElse(Slots.NONE);
        return snapshot.shards().stream()
                .anyMatch(other -> other.index() != heir.id().shard()
                        && !believed.within(other.slots()).isEmpty());
    }

    static Optional<Wait> noSecondBootstrap(Action action, Snapshot snapshot, List<Action> planned) {
        Member heir;
        switch (action) {
            case AssignSlots assign -> heir = assign.member();
            case RecordLoss loss when snapshot.shardOf(loss.member()).primary().isEmpty() -> heir = loss.member();
            default -> {
                return Optional.empty();
            }
        }
        // A shard with a primary has no other owner in hiding. Any other may have: even slots that are known as a lost
        // owner's may have moved to it just before. That owner's own shard is for bestCopyInherits to judge.
        return snapshot.shards().stream()
                .filter(shard -> shard.primary().isEmpty()
                        && !(shard.index() == heir.id().shard() && shard.owner().isPresent()))
                .flatMap(shard -> shard.members().stream())
                .filter(Member::mayHideData)
                .filter(member -> !Approval.givesUp(snapshot, member))
                .findFirst()
                .map(hidden -> hidden.isSilent(Server.Silence.NO_ANSWER)
                                && hidden.trouble().isEmpty()
                        ? awaitSilent(
                                snapshot,
                                hidden,
                                "the slots of shard " + heir.id().shard() + " are not served, and " + hidden
                                        + " does not answer but may hold them")
                        : awaitVolume(heir.id().shard(), hidden));
    }

    static Optional<Wait> replicasBeforeRestartedPrimary(Action action, Snapshot snapshot, List<Action> planned) {
        if (!(action instanceof Release(Member held))) {
            return Optional.empty();
        }
        Shard shard = snapshot.shardOf(held);
        if (shard.primary().isPresent()) {
            return Optional.empty();
        }
        boolean knownOwner = shard.ownersMember().filter(held::is).isPresent();
        for (Member other : shard.all()) {
            if (other.serverIs(Server.Up::hasLiveCopy)) {
                return Optional.of(Wait.inShard(
                        shard.index(), Reason.HELD_BY_RULE, held + " stays down until " + other + " has taken over"));
            }
            if (other.isSilent()
                    && !other.isSilent(Server.Silence.NOT_LISTENING)
                    && !Approval.givesUp(snapshot, other)) {
                return Optional.of(awaitSilent(snapshot, other));
            }
            if (other.isDown() && other.mayHideData() && !other.isRetired() && !knownOwner) {
                return Optional.of(awaitVolume(shard.index(), other));
            }
        }
        return Optional.empty();
    }

    static Optional<Wait> neverOverwriteTheBestCopy(Action action, Snapshot snapshot, List<Action> planned) {
        if (!(action instanceof Replicate(Member member, Member primary))
                || member.serverIs(up -> up.vitals().keys() == 0)) {
            return Optional.empty();
        }
        Server.Up server = member.up().orElseThrow();
        Shard own = snapshot.shardOf(member);
        for (Shard shard : snapshot.shards()) {
            if (shard.primary().isEmpty()
                    && shard.claims().stream().anyMatch(claim -> server.self().isReplicaOf(claim.id()))) {
                return Optional.of(Wait.inShard(
                        own.index(),
                        Reason.TOPOLOGY_UNCLEAR,
                        member + " follows the lost primary of shard " + shard.index()
                                + " and may hold its best copy, so Baton leaves it"));
            }
        }
        Server.Up source = primary.up().orElseThrow();
        boolean unrelated =
                !server.replication().history().equals(source.replication().history());
        if (!server.isReplica() || (unrelated && source.vitals().startedEmpty())) {
            return Optional.of(awaitRescue(member, "holds keys that primary " + primary + " may lack"));
        }
        return Optional.empty();
    }

    static Optional<Wait> forgetOnlyTheDead(Action action, Snapshot snapshot, List<Action> planned) {
        if (!(action instanceof Forget(Member member, ClusterNode node))) {
            return Optional.empty();
        }
        // Every server is told in turn, and the verdict is the same for each.
        boolean judged = !planned.isEmpty()
                && planned.getLast() instanceof Forget last
                && last.node().equals(node);
        return judged || isDead(snapshot, node)
                ? Optional.empty()
                : Optional.of(Wait.inCluster(
                        Reason.CONVERGING, "node " + node.id() + " is kept until it is known to be gone"));
    }

    static boolean isDead(Snapshot snapshot, ClusterNode node) {
        Optional<Member> home = snapshot.everyMember()
                .filter(other -> other.hasAddress(node.address()))
                .findFirst();
        // A node that is known only by gossip shows a pod IP, which names no member. It could be any that is away.
        boolean mayReturn = home.isPresent()
                ? mayHideId(snapshot, home.get())
                : node.contact() == ClusterNode.Contact.CONNECTED
                        || snapshot.everyMember().anyMatch(other -> mayHideId(snapshot, other));
        // Once every slot has a primary that answers, a view that still gives some to this node is only stale.
        boolean needed = (node.ownsSlots() && !snapshot.everySlotHasOnePrimary())
                || snapshot.shards().stream()
                        .flatMap(shard -> shard.claims().stream())
                        .anyMatch(claim -> claim.id().equals(node.id()))
                || snapshot.servers().anyMatch(server -> server.self().isReplicaOf(node.id()));
        return !mayReturn && !needed;
    }

    // A container that restarts finds its id in the pod's own directory, volume or not.
    private static boolean mayHideId(Snapshot snapshot, Member member) {
        return (member.isDown() && member.pod().isPresent())
                || (member.mayHideData() && !isSpent(snapshot.shardOf(member), member));
    }

    /** A retired member's volume is never opened again, unless it is the owner's. */
    private static boolean isSpent(Shard shard, Member member) {
        return member.isRetired()
                && member.isDown()
                && shard.ownersMember().filter(member::is).isEmpty();
    }

    private static Wait awaitSilent(Snapshot snapshot, Member silent) {
        return awaitSilent(snapshot, silent, "it has no primary, and " + silent + " does not answer but may still run");
    }

    private static Wait awaitSilent(Snapshot snapshot, Member silent, String doubt) {
        Shard shard = snapshot.shardOf(silent);
        boolean lasting = silent.isSilent(Server.Silence.NO_ANSWER)
                && (silent.isUnreadyFor(ELECTION, snapshot.now())
                        || (snapshot.voters().count() < snapshot.quorum()
                                && shard.owner()
                                        .filter(owner -> snapshot.isFailing(owner.id()))
                                        .isPresent()));
        // A server that is loading may be the primary when it has done.
        boolean loading = shard.all().stream().anyMatch(member -> member.isSilent(Server.Silence.LOADING));
        return lasting && !loading
                ? Approval.request(snapshot, shard, doubt)
                : Wait.inShard(shard.index(), Reason.HELD_BY_RULE, doubt);
    }

    static Wait awaitRescue(Member member, String why) {
        return Wait.inShard(
                member.id().shard(),
                Reason.TOPOLOGY_UNCLEAR,
                member + " " + why + ", so Baton leaves it as it is. Copy what you need from it" + GIVING_UP);
    }

    static Wait awaitVolume(int shard, Member member) {
        return member.trouble()
                .map(trouble -> Wait.inShard(
                        shard,
                        Reason.VOLUME_MAY_HOLD_DATA,
                        "the volume of " + member + " may hold the only copy, but its pod cannot start ("
                                + trouble
                                + "). Remove the cause or revert the spec" + GIVING_UP))
                .orElseGet(() ->
                        Wait.inShard(shard, Reason.HELD_BY_RULE, "waiting for " + member + ", which may hold data"));
    }
}
