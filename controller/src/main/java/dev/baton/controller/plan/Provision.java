package dev.baton.controller.plan;

import static java.util.function.Predicate.not;

import dev.baton.controller.model.ClusterNode;
import dev.baton.controller.model.Drift;
import dev.baton.controller.model.Member;
import dev.baton.controller.model.MemberPod;
import dev.baton.controller.model.MemberVolume;
import dev.baton.controller.model.Server;
import dev.baton.controller.model.Shard;
import dev.baton.controller.model.Snapshot;
import dev.baton.controller.plan.Action.Apply;
import dev.baton.controller.plan.Action.ApplyReclaimPolicy;
import dev.baton.controller.plan.Action.CreatePod;
import dev.baton.controller.plan.Action.CreateVolume;
import dev.baton.controller.plan.Action.DeletePod;
import dev.baton.controller.plan.Action.DeliverAcl;
import dev.baton.controller.plan.Action.GrowVolume;
import dev.baton.controller.plan.Action.Relabel;
import dev.baton.controller.plan.Action.RestoreService;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Makes every object exist: first those that pods mount, then each member's Service, volume and pod. */
final class Provision implements Step {

    // Long enough for the cluster to have failed over, and for a person to have looked.
    private static final Duration HUNG = Duration.ofMinutes(3);

    @Override
    public List<Move> propose(Snapshot snapshot) {
        List<Move> moves = new ArrayList<>();
        snapshot.drift().forEach(object -> moves.add(new Apply(object)));
        // A name that is taken by someone else's Secret or ConfigMap must not be mounted as if it were Baton's.
        boolean mountsExist = snapshot.drift().stream().noneMatch(Drift::missing)
                && snapshot.security().hasCertificate();
        long volumeBytes = snapshot.desired().volumeBytes();
        Optional<Wait> overlooked = overlookedVolume(snapshot);
        overlooked.ifPresent(moves::add);
        for (Shard shard : snapshot.shards()) {
            for (Member member : shard.all()) {
                if (!member.isRetired() || retiredAsOwner(shard, member)) {
                    create(snapshot, member, mountsExist && overlooked.isEmpty(), moves);
                }
                maintain(snapshot, shard, member, moves);
                grow(member, volumeBytes).ifPresent(moves::add);
            }
        }
        return moves;
    }

    // It would serve no keys, and look healthy.
    private static Optional<Wait> overlookedVolume(Snapshot snapshot) {
        boolean isNewWithoutVolumes = snapshot.desired().persistence().isEmpty()
                && snapshot.revisions().lastProven().isEmpty();
        return snapshot.members()
                .filter(member -> isNewWithoutVolumes && member.pod().isEmpty() && member.mayHideData())
                .findFirst()
                .map(
                        member -> Wait.inCluster(
                                Reason.VOLUME_MAY_HOLD_DATA,
                                "the volume " + member
                                        + " is left from an earlier cluster of this name, and this one has no persistence. Create it again with persistence, or under another name"));
    }

    // A failover just after it was retired can leave it with the only current copy. It must come back to hand over.
    private static boolean retiredAsOwner(Shard shard, Member member) {
        return member.volume().isPresent()
                && shard.ownersMember().filter(member::is).isPresent();
    }

    private static void create(Snapshot snapshot, Member member, boolean mountsExist, List<Move> moves) {
        if (member.address().isEmpty()) {
            moves.add(new RestoreService(member));
        }
        boolean needsVolume = snapshot.desired().persistence().isPresent();
        if (needsVolume && member.volume().isEmpty()) {
            moves.add(new CreateVolume(member));
        }
        boolean volumeExists = !needsVolume
                || member.volume().filter(not(MemberVolume::terminating)).isPresent();
        if (member.pod().isEmpty() && member.address().isPresent() && volumeExists && mountsExist) {
            moves.add(new CreatePod(
                    member, Canary.revisionFor(snapshot, member), BadStarts.setAsideFor(snapshot, member)));
        }
    }

    private static void maintain(Snapshot snapshot, Shard shard, Member member, List<Move> moves) {
        if (member.volume()
                .filter(volume -> !volume.retired() && !volume.terminating())
                .filter(volume -> volume.owned() != snapshot.desired().deletesVolumes())
                .isPresent()) {
            moves.add(new ApplyReclaimPolicy(member));
        }
        if (member.pod().isEmpty() || member.podIs(MemberPod::terminating)) {
            return;
        }
        MemberPod pod = member.pod().get();
        if (!pod.notes().labels().equals(snapshot.desired().podLabels())) {
            moves.add(new Relabel(member));
        }
        if (pod.stage() == MemberPod.Stage.FINISHED) {
            moves.add(new DeletePod(member, "it has failed"));
        } else if (hangs(snapshot, shard, member)) {
            moves.add(new DeletePod(member, "its server hangs"));
        } else if (snapshot.drift().isEmpty() && !pod.notes().aclVersion().equals(snapshot.aclVersion())) {
            moves.add(new DeliverAcl(member));
        }
    }

    private static Optional<Move> grow(Member member, long bytes) {
        return member.volume()
                .filter(volume -> volume.bound() && !volume.retired() && !volume.terminating())
                .flatMap(volume -> {
                    if (volume.requestedBytes() < bytes) {
                        return Optional.of(new GrowVolume(member));
                    }
                    return volume.capacityBytes() < bytes
                            ? Optional.of(Wait.inShard(
                                    member.id().shard(),
                                    Reason.CONVERGING,
                                    "waiting for the volume of " + member + " to reach its size"))
                            : Optional.empty();
                });
    }

    // Pods have no liveness probe, because the kubelet cannot know that a frozen server holds the last copy.
    private static boolean hangs(Snapshot snapshot, Shard shard, Member member) {
        return member.isSilent(Server.Silence.NO_ANSWER)
                && member.isUnreadyFor(HUNG, snapshot.now())
                && (shard.vacant()
                        ? !snapshot.isHeard(member)
                        : shard.primary()
                                .flatMap(Member::up)
                                .filter(primary -> primary.peers().values().stream()
                                        .noneMatch(peer -> member.hasAddress(peer.address())
                                                && peer.contact() == ClusterNode.Contact.CONNECTED))
                                .isPresent());
    }
}
