package dev.baton.controller.plan.rules;

import static java.util.function.Predicate.not;

import dev.baton.controller.model.Snapshot;
import dev.baton.controller.model.member.Annotation;
import dev.baton.controller.model.member.Member;
import dev.baton.controller.model.member.MemberPod;
import dev.baton.controller.model.server.ClusterNode;
import dev.baton.controller.model.server.HeldServer;
import dev.baton.controller.model.server.Replication;
import dev.baton.controller.model.server.Server;
import dev.baton.controller.model.topology.Gossip;
import dev.baton.controller.model.topology.Shard;
import dev.baton.controller.plan.action.Effect;
import dev.baton.controller.plan.action.Reason;
import dev.baton.controller.plan.action.Wait;
import dev.baton.controller.plan.query.Approval;
import dev.baton.controller.plan.query.BestCopy;
import dev.baton.controller.plan.query.Doubts;
import dev.baton.controller.plan.query.HeldStarts;
import dev.baton.controller.plan.query.LostNodes;
import java.util.Optional;
import java.util.stream.Stream;

/** When a repair may act. In doubt it does not, and says what it needs. {@link SafetyRule} names each rule. */
final class RepairRules {

    private static final String ASTRAY = "may hold the best copy, but follows another shard's primary";

    private RepairRules() {}

    static Optional<Wait> bestCopyInherits(Effect.ChoosesCopy effect, Pass pass) {
        Snapshot snapshot = pass.snapshot();
        Member heir = effect.heir();
        return snapshot.shardOf(heir).isPrimary(heir)
                ? Optional.empty()
                : awaitOtherCopies(snapshot, heir)
                        .or(() -> awaitTheMap(snapshot, heir))
                        .or(() -> awaitTheOwnersEnd(snapshot, heir));
    }

    private static Optional<Wait> awaitOtherCopies(Snapshot snapshot, Member heir) {
        Shard shard = snapshot.shardOf(heir);
        boolean liveCopy = heir.serverIs(Server.Up::hasLiveCopy);
        boolean keptUp = BestCopy.hasKeptUp(shard, heir.answer());
        boolean current = BestCopy.isCurrent(snapshot, heir);
        for (Member other : shard.all()) {
            if (HeldStarts.isReleased(other)
                    || other.held()
                            .filter(files -> startsFirst(snapshot, files, heir))
                            .isPresent()) {
                return Wait.hold(heir, "waiting for " + other + " to start from its files");
            }
            // A primary that has restarted does not listen again until it has a successor, or is released.
            boolean yields = other.held().isPresent() || (current && other.isSilent(Server.Silence.NOT_LISTENING));
            if (other.isSilent() && !yields && !Approval.givesUp(snapshot, other)) {
                return Optional.of(Doubts.awaitSilent(snapshot, other));
            }
            // A pod's status can lag behind a server that has started, and even taken over.
            if (other.isDown() && other.pod().isPresent() && snapshot.isHeard(other)) {
                return Wait.hold(heir, other + " seems gone, but other servers still hear from it");
            }
            // A replica that followed its primary to the end is newer than any disk.
            boolean closed = other.isDown() && (other.mayHideData() || keepsFilesInItsPod(snapshot, other));
            if (!current && closed && !LostNodes.isSpent(shard, other)) {
                return Optional.of(Doubts.awaitVolume(shard.index(), other));
            }

            if (!liveCopy && isAstray(snapshot, other)) {
                return Optional.of(Doubts.awaitRescue(other, ASTRAY));
            }
        }
        // One that was cut off seems to have kept up, although the shard has since served in another history.
        return shard.all().stream()
                .filter(other -> other.serverIs(up -> (!keptUp || BestCopy.isOfLastTerm(shard, up))
                        && BestCopy.cannotCompare(shard, heir.answer(), up)))
                .findFirst()
                .map(other -> Doubts.awaitChoice(other, heir));
    }

    private static Optional<Wait> awaitTheMap(Snapshot snapshot, Member heir) {
        Optional<Member> unheard =
                HeldStarts.unheard(snapshot).filter(any -> heir.answer().isReplica());
        if (unheard.isPresent()) {
            return unheard.get().trouble().isPresent() && unheard.get().mayHideData()
                    ? Optional.of(Doubts.awaitVolume(heir.shard(), unheard.get()))
                    : Wait.hold(heir, "waiting for " + unheard.get() + " to say which slots it had");
        }
        if (wouldTakeSlotsBack(snapshot, heir)) {
            return Wait.hold(heir, heir + " has yet to hear that slots have left its shard");
        }
        // Or it could pick the lost owner's epoch, and the servers that knew that one would never turn to it.
        if (snapshot.shardOf(heir)
                .owner()
                .filter(owner -> heir.answer().vitals().currentEpoch() < owner.epoch())
                .isPresent()) {
            return Wait.hold(heir, heir + " has yet to hear of its shard's last change of primary");
        }
        return Optional.empty();
    }

    // Kubernetes can be wrong about a pod, as after a forced deletion. The servers must have lost the owner too.
    private static Optional<Wait> awaitTheOwnersEnd(Snapshot snapshot, Member heir) {
        boolean linked = heir.serverIs(up -> up.replication().link() == Replication.Link.UP);
        Shard shard = snapshot.shardOf(heir);
        // Not only the last owner counts: an earlier one may never have heard of it, and still take writes.
        boolean claimantHeard = Gossip.among(snapshot.everyMember().toList()).stream()
                .flatMap(view -> view.nodes().values().stream())
                .filter(node -> node.isConnected()
                        && node.ownsSlots()
                        && !shard.slots().within(node.slots()).isEmpty())
                .anyMatch(node -> snapshot.servers().noneMatch(up -> up.id().equals(node.id())));
        boolean ownerHeard = claimantHeard
                || shard.owner()
                        .filter(owner -> snapshot.isHeard(owner.id()) || (linked && !snapshot.isFailing(owner.id())))
                        .isPresent();
        if (ownerHeard) {
            return Wait.hold(heir, "its primary seems gone, but other servers still hear from it");
        }
        if (shard.owner().isPresent() || !shard.hasServed()) {
            return Optional.empty();
        }
        // No server that answers has ever met the owner, so their silence about it shows nothing.
        return snapshot.everyMember()
                .filter(other -> other.isSilent(Server.Silence.LOADING) && !Approval.givesUp(snapshot, other))
                .findFirst()
                .flatMap(witness -> Wait.hold(heir, "waiting for " + witness + ", which may still hear its primary"));
    }

    private static boolean keepsFilesInItsPod(Snapshot snapshot, Member member) {
        return isBetweenRuns(member)
                && member.podIs(pod -> pod.mayListen()
                        && (member.settings().names().contains("appendonly")
                                || snapshot.settingsOf(pod)
                                        .takesSnapshots(snapshot.desired().revision())));
    }

    private static boolean isAstray(Snapshot snapshot, Member member) {
        return snapshot.followsAnotherShard(member) && member.serverIs(Server.Up::hasKeys);
    }

    // One that has a successor starts as a replica, and is then compared like any other.
    private static boolean startsFirst(Snapshot snapshot, HeldServer files, Member heir) {
        return HeldStarts.successor(snapshot.shardOf(heir), files).isPresent()
                ? !BestCopy.isCurrent(snapshot, heir)
                : BestCopy.compare(snapshot, files, heir) != BestCopy.Verdict.MEMORY;
    }

    // A replica claims all that it believes its primary had. The shard that has those slots now would drop their keys.
    private static boolean wouldTakeSlotsBack(Snapshot snapshot, Member heir) {
        Optional<ClusterNode> believed = heir.answer().self().follows().flatMap(heir.answer()::peer);
        return believed.isPresent()
                && (!snapshot.shardOf(heir).disowned(believed.get()).isEmpty()
                        || snapshot.shards().stream()
                                .filter(other -> other.index() != heir.shard())
                                .anyMatch(other -> !believed.get()
                                        .slots()
                                        .within(other.slotsSince(believed.get()))
                                        .isEmpty()));
    }

    static Optional<Wait> noSecondBootstrap(Effect.ClaimsSlots effect, Pass pass) {
        Snapshot snapshot = pass.snapshot();
        Member heir = effect.heir();

        // A shard with a primary has no other owner in hiding. Any other may have: even slots that are known as a lost
        // owner's may have moved to it just before. That owner's own shard is for bestCopyInherits to judge.
        return snapshot.withoutPrimary()
                .filter(shard -> shard.index() != heir.shard() || shard.owner().isEmpty())
                .flatMap(shard -> shard.all().stream())
                // A retired one is heard out too, if it is on its way back.
                .filter(member -> !member.isRetired()
                        || member.pod().isPresent()
                        || LostNodes.mustReturn(snapshot.shardOf(member), member))
                .filter(member -> member.mayHideData() || isBetweenRuns(member))
                // One that has reported other slots hides none of these, and may itself be waiting for this claim.
                .filter(member -> member.shard() == heir.shard()
                        || member.held()
                                .filter(it ->
                                        it.self().slots().within(effect.slots()).isEmpty())
                                .isEmpty())
                .filter(member -> !staysDownFor(snapshot, member, effect))
                .filter(member -> !Approval.givesUp(snapshot, member))
                .findFirst()
                .map(hidden -> hidden.isSilent(Server.Silence.NO_ANSWER)
                                && hidden.trouble().isEmpty()
                        ? Doubts.awaitSilent(
                                snapshot,
                                hidden,
                                "the slots of shard " + heir.shard() + " are not served, and " + hidden
                                        + " does not answer but may hold them")
                        : Doubts.awaitVolume(heir.shard(), hidden));
    }

    // Its files hold less than the heir, so it waits for this very claim.
    private static boolean staysDownFor(Snapshot snapshot, Member member, Effect.ClaimsSlots claim) {
        return member.shard() == claim.heir().shard()
                && member.held()
                        .filter(files ->
                                files.self().slots().minus(claim.slots()).isEmpty()
                                        && BestCopy.compare(snapshot, files, claim.heir()) == BestCopy.Verdict.MEMORY)
                        .isPresent();
    }

    // A container that restarts finds its slots again, volume or not. A pod without one is routed once it has answered.
    private static boolean isBetweenRuns(Member member) {
        return member.isDown()
                && member.trouble().isEmpty()
                && member.podIs(pod -> pod.lastExit().isPresent() || (pod.routed() && pod.mayListen()));
    }

    static Optional<Wait> replicasBeforeRestartedPrimary(Effect.ResumesPrimary effect, Pass pass) {
        Snapshot snapshot = pass.snapshot();
        Member held = effect.held();
        Shard shard = snapshot.shardOf(held);
        if (shard.primary().isPresent()) {
            return Optional.empty();
        }
        HeldServer files = held.held().orElseThrow();

        Optional<Member> rival = BestCopy.heir(snapshot, shard).filter(heir -> !shard.vacant());
        if (rival.filter(it -> BestCopy.compare(snapshot, files, it) == BestCopy.Verdict.MEMORY)
                .isPresent()) {
            return Wait.hold(held, held + " stays down until " + rival.get() + " has taken over");
        }

        // Only the other servers and the record can say that no replica took over before it went down too.
        boolean hasAll = files.extent().compareTo(HeldServer.Extent.APPENDED) >= 0
                && shard.isAtOwnersAddress(held)
                && !shard.lastSeen().outranks(files.self());
        for (Member other : shard.all()) {
            if (other.is(held) || LostNodes.isSpent(shard, other)) {
                continue;
            }
            boolean competes = other.held()
                    .map(its -> HeldStarts.successor(shard, its).isPresent())
                    .orElse(other.isSilent());
            if (competes && !Approval.givesUp(snapshot, other)) {
                return Optional.of(Doubts.awaitSilent(snapshot, other));
            }
            // A container that restarts finds its files again, volume or not.
            boolean returns = other.mayHideData()
                    || (other.podIs(not(MemberPod::terminating))
                            && other.trouble().isEmpty());
            if (other.isDown() && (returns || snapshot.isHeard(other)) && !hasAll) {
                return Optional.of(Doubts.awaitVolume(shard.index(), other));
            }
            if (!hasAll && isAstray(snapshot, other)) {
                return Optional.of(Doubts.awaitRescue(other, ASTRAY));
            }
        }
        return shard.all().stream()
                .filter(other -> rival.isPresent()
                        && other.serverIs(not(Server.Up::hasDiverged))
                        && !snapshot.followsAnotherShard(other))
                .filter(other -> BestCopy.compare(snapshot, files, other) != BestCopy.Verdict.FILES)
                .findFirst()
                .map(other -> Doubts.awaitChoice(other, held));
    }

    static Optional<Wait> neverOverwriteTheBestCopy(Effect.EmptiesServer effect, Pass pass) {
        Snapshot snapshot = pass.snapshot();
        Member member = effect.member();
        Member primary = effect.source();
        if (member.serverIs(up -> up.vitals().keys() == 0)) {
            return Optional.empty();
        }
        Server.Up server = member.answer();
        Shard own = snapshot.shardOf(member);
        for (Shard shard : snapshot.shards()) {
            if (shard.primary().isEmpty()
                    && shard.claims().stream().anyMatch(claim -> server.isReplicaOf(claim.id()))) {
                return Optional.of(Reason.TOPOLOGY_UNCLEAR.inShard(
                        own.index(),
                        member + " follows the lost primary of shard " + shard.index()
                                + " and may hold its best copy, so Baton leaves it"));
            }
        }
        Server.Up source = primary.answer();
        boolean unrelated = !server.history().equals(source.history());
        if (!server.isReplica()
                || (unrelated && (source.vitals().startedEmpty() || beganAnewWithout(member, primary)))) {
            return Optional.of(Doubts.awaitRescue(member, "holds keys that primary " + primary + " may lack"));
        }
        return Optional.empty();
    }

    // It served from empty after a loss, and then a copy from before that loss came back and took over. One
    // that it handed over to had all its keys, whatever has become of the notes.
    private static boolean beganAnewWithout(Member member, Member primary) {
        return member.appointment()
                .filter(term -> term.afterLoss()
                        && member.handOver().isEmpty()
                        && Stream.of(member, primary)
                                .allMatch(it -> it.recorded(Annotation.FOLLOWED).orElse(0L) < term.term()))
                .isPresent();
    }

    static Optional<Wait> forgetOnlyTheDead(Effect.ForgetsNode effect, Pass pass) {
        Snapshot snapshot = pass.snapshot();
        ClusterNode node = effect.node();
        // Every server is told in turn, and the verdict is the same for each.
        boolean judged = !pass.allowed().isEmpty() && pass.allowed().getLast().equals(effect);
        return judged || LostNodes.isDead(snapshot, node)
                ? Optional.empty()
                : Optional.of(
                        Reason.CONVERGING.inCluster("node " + node.id() + " is kept until it is known to be gone"));
    }
}
