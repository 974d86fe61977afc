package dev.baton.controller.plan.steps.provision;

import dev.baton.controller.model.Snapshot;
import dev.baton.controller.model.Timings;
import dev.baton.controller.model.desired.Drift;
import dev.baton.controller.model.member.Annotation;
import dev.baton.controller.model.member.Member;
import dev.baton.controller.model.member.MemberPod;
import dev.baton.controller.model.member.MemberVolume;
import dev.baton.controller.model.server.Server;
import dev.baton.controller.model.topology.Shard;
import dev.baton.controller.plan.action.Action;
import dev.baton.controller.plan.action.Proposal;
import dev.baton.controller.plan.action.Reason;
import dev.baton.controller.plan.action.Step;
import dev.baton.controller.plan.action.Wait;
import dev.baton.controller.plan.query.LostNodes;
import dev.baton.controller.plan.query.NextPod;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;

/** Makes every object exist: first those that pods mount, then each member's Service, volume and pod. */
public record Provision(Snapshot snapshot, Consumer<Proposal> out) implements Step {

    @Override
    public void propose() {

        snapshot.drift().forEach(object -> out.accept(new Action.Apply(object)));
        // A name that is taken by someone else's Secret or ConfigMap must not be mounted as if it were Baton's.
        boolean mountsExist =
                snapshot.drift().stream().filter(this::precedesPods).noneMatch(Drift::missing)
                        && snapshot.network().hasCertificate();
        long volumeBytes = snapshot.desired().volumeBytes();
        Optional<Wait> overlooked = overlookedVolume();
        overlooked.ifPresent(out);
        for (Shard shard : snapshot.shards()) {
            for (Member member : shard.all()) {
                if (!member.isRetired() || (member.volume().isPresent() && LostNodes.mustReturn(shard, member))) {
                    create(member, mountsExist && overlooked.isEmpty());
                }
                maintain(shard, member);
                grow(member, volumeBytes);
            }
        }
    }

    // A running cluster may be the first to meet a quota on these, and must still get its pods back.
    private boolean precedesPods(Drift object) {
        return !List.of(
                        snapshot.cluster().meshService(),
                        snapshot.cluster().primaryService(),
                        snapshot.cluster().peersSecret())
                .contains(object.name());
    }

    // It would serve no keys, and look healthy.
    private Optional<Wait> overlookedVolume() {
        boolean isNewWithoutVolumes = snapshot.desired().persistence().isEmpty()
                && snapshot.revisions().lastProven().isEmpty()
                && snapshot.revisions().lastPersistent().isEmpty();
        return snapshot.members()
                .filter(member -> isNewWithoutVolumes && member.pod().isEmpty() && member.mayHideData())
                .findFirst()
                .map(
                        member -> Reason.VOLUME_MAY_HOLD_DATA.inCluster(
                                "the volume " + member
                                        + " is left from an earlier cluster of this name, and this one has no persistence. Create it again with persistence, or under another name"));
    }

    private void create(Member member, boolean mountsExist) {
        if (member.address().isEmpty()) {
            out.accept(new Action.RestoreService(member));
        }
        String revision = member.pod().map(MemberPod::revision).orElseGet(() -> NextPod.revision(snapshot, member));
        boolean needsVolume = NextPod.mountsVolume(snapshot, revision);
        if (needsVolume
                && member.volume().isEmpty()
                && snapshot.desired().persistence().isPresent()) {
            out.accept(new Action.CreateVolume(member));
        }
        if (snapshot.hasWrongVolume(member) && !member.volumeIs(MemberVolume::bound)) {
            if (snapshot.drift().isEmpty()) {
                out.accept(new Action.CancelVolume(member));
            }
            return;
        }
        boolean volumeExists = !member.volumeIs(MemberVolume::terminating)
                && (!needsVolume || member.volume().isPresent());
        if (member.pod().isEmpty() && member.address().isPresent() && volumeExists && mountsExist) {
            out.accept(new Action.CreatePod(member, revision, FailedStarts.setAsideFor(snapshot, member)));
        }
    }

    private void maintain(Shard shard, Member member) {
        if (member.keepsVolume()
                && snapshot.desired().persistence().isPresent()
                && member.volumeIs(
                        volume -> volume.owned() != snapshot.desired().deletesVolumes())) {
            out.accept(new Action.ApplyReclaimPolicy(member));
        }
        if (member.pod().isEmpty() || member.isStopping()) {
            return;
        }
        MemberPod pod = member.pod().get();
        String acl = snapshot.aclVersion();
        if (!pod.labels().equals(snapshot.desired().podLabels())) {
            out.accept(new Action.Relabel(member));
        }
        if (pod.stage() == MemberPod.Stage.FINISHED) {
            out.accept(new Action.DeletePod(member, "it has failed"));
        } else if (hangs(shard, member)) {
            out.accept(new Action.DeletePod(member, "its server hangs"));
        } else if (snapshot.drift().isEmpty()
                && !member.recorded(Annotation.ACL_VERSION).equals(Optional.of(acl))) {
            // Touching a pod makes the kubelet deliver its files now, and not within a minute.
            out.accept(new Action.Annotate(member, Annotation.ACL_VERSION.to(acl), "delivering the ACL to " + member));
        }
    }

    private void grow(Member member, long bytes) {
        if (!member.keepsVolume() || snapshot.hasWrongVolume(member) || !member.volumeIs(MemberVolume::bound)) {
            return;
        }
        if (member.volumeIs(volume -> volume.requestedBytes() < bytes)) {
            out.accept(new Action.GrowVolume(member));
        } else if (member.volumeIs(volume -> volume.capacityBytes() < bytes)) {
            out.accept(Reason.CONVERGING.at(member, "waiting for the volume of " + member + " to reach its size"));
        }
    }

    // Pods have no liveness probe, because the kubelet cannot know that a frozen server holds the last copy. On a lost
    // node
    // a deletion would mend nothing, and the server may be a primary that nobody within reach has heard of.
    private boolean hangs(Shard shard, Member member) {
        return member.isSilent(Server.Silence.NO_ANSWER)
                && member.podIs(pod -> !pod.location().lost())
                && member.isUnreadyFor(Timings.HUNG, snapshot.now())
                && (shard.vacant() ? !snapshot.isHeard(member) : shard.primaryIs(primary -> !hears(primary, member)));
    }

    private static boolean hears(Member primary, Member member) {
        return primary.answer().peers().values().stream()
                .anyMatch(it -> member.hasAddress(it.address()) && it.isConnected());
    }
}
