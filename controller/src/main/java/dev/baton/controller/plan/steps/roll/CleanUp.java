package dev.baton.controller.plan.steps.roll;

import static java.util.function.Predicate.not;

import dev.baton.controller.model.Snapshot;
import dev.baton.controller.model.Timings;
import dev.baton.controller.model.desired.Requests;
import dev.baton.controller.model.desired.Revisions;
import dev.baton.controller.model.member.Annotation;
import dev.baton.controller.model.member.Member;
import dev.baton.controller.model.member.MemberPod;
import dev.baton.controller.model.member.PendingStart;
import dev.baton.controller.model.topology.Shard;
import dev.baton.controller.plan.action.Action;
import dev.baton.controller.plan.action.Proposal;
import dev.baton.controller.plan.action.Step;
import dev.baton.controller.plan.query.Approval;
import dev.baton.controller.plan.query.DueSettings;
import java.time.Instant;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;

/** Removes notes and objects that have done their job. */
public record CleanUp(Snapshot snapshot, Consumer<Proposal> out) implements Step {

    // Each surge leaves one behind, and a cluster has only so many Service addresses.
    private static final int RETIRED_ADDRESSES_PER_SHARD = 8;

    @Override
    public void propose() {

        snapshot.members()
                .filter(member -> hasStarted(member))
                .forEach(it -> out.accept(new Action.Annotate(it, Annotation.PENDING_START.removed(), it + " serves")));
        snapshot.everyMember()
                .filter(member -> member.isRetired() && member.pod().isEmpty())
                .forEach(member -> removeRemains(member));

        snapshot.members()
                .filter(member -> member.isTemporary() && !snapshot.hasMemberToSpare(snapshot.shardOf(member)))
                .forEach(it -> out.accept(
                        new Action.Annotate(it, Annotation.TEMPORARY.removed(), "keeping " + it + " for good")));

        endRestore();

        Revisions revisions = snapshot.revisions();
        Set<String> inUse = new HashSet<>(Set.of(revisions.target()));
        revisions.lastProven().ifPresent(inUse::add);
        if (snapshot.everyMember().anyMatch(Member::keepsVolume)) {
            revisions.lastPersistent().ifPresent(inUse::add);
            revisions.targetWithVolume().ifPresent(inUse::add);
        }
        snapshot.everyMember().forEach(member -> member.pod().ifPresent(pod -> inUse.add(pod.revision())));
        snapshot.everyMember()
                .forEach(member -> member.recorded(Annotation.RESIZE).ifPresent(it -> inUse.add(it.revision())));
        revisions.stored().keySet().stream()
                .filter(not(inUse::contains))
                .sorted()
                .forEach(id -> out.accept(new Action.DeleteRevision(id)));

        Set<String> approvals = Approval.inUse(snapshot);
        if (!approvals.equals(snapshot.requests().takeovers())) {
            out.accept(new Action.ClearRequest(Requests.TAKEOVERS, approvals));
        }
        if (FailoverRequest.isSpent(snapshot)) {
            out.accept(new Action.ClearRequest(Requests.FAILOVERS, Set.of()));
        }
    }

    // The pods' marks keep clients out. They go last, so that no volume which says it has never served can have.
    private void endRestore() {
        List<Annotation<String>> first = List.of(Annotation.RESTORING, Annotation.VOLUME_RESTORING);
        List<Annotation<String>> marks =
                snapshot.members().anyMatch(member -> first.stream().anyMatch(member::has))
                        ? first
                        : List.of(Annotation.RESTORES);
        if (marks.contains(Annotation.RESTORES)
                && snapshot.members()
                        .anyMatch(member ->
                                member.has(Annotation.RESTORES) && !DueSettings.hasTheSpecs(snapshot, member))) {
            return;
        }
        snapshot.members()
                .forEach(member -> marks.stream()
                        .filter(member::has)
                        .forEach(mark ->
                                out.accept(new Action.Annotate(member, mark.removed(), member + " is restored"))));
    }

    private boolean hasStarted(Member member) {
        if (!member.has(Annotation.PENDING_START) || !snapshot.serves(member) || !member.isReady()) {
            return false;
        }
        PendingStart pendingStart = member.pendingStart().get();
        boolean stillToGo = member.podIs(
                pod -> pendingStart.replaces().filter(pod.uid()::equals).isPresent());
        // A restart that was noted but not carried out is called off once the roll has other plans.
        return !stillToGo || snapshot.shardOf(member).isPrimary(member) || !Roll.restartsNext(snapshot, member);
    }

    // A member can take over just after it is retired, and die before any server hears of it. So unless the primary has
    // served ever since, the volume may have the newer copy, and a person gets time to look for it.
    private boolean isSuperseded(Member member) {
        Shard shard = snapshot.shardOf(member);
        return member.recorded(Annotation.VOLUME_RETIRED)
                .filter(retired -> shard.vacant()
                        || snapshot.hasPassed(Timings.RETIRED_LIFE, retired)
                        || shard.primaryIs(primary -> primary.podIs(pod -> hasServedSince(pod, retired))))
                .isPresent();
    }

    private static boolean hasServedSince(MemberPod pod, Instant time) {
        return pod.since().isBefore(time)
                && pod.readySince().filter(time::isAfter).isPresent();
    }

    private void removeRemains(Member member) {
        Shard shard = snapshot.shardOf(member);
        if (member.keepsVolume()) {
            Annotation.Change spent = Annotation.VOLUME_RETIRED.to(
                    member.recorded(Annotation.RETIRED).orElseThrow());
            if ((shard.vacant() && snapshot.everySlotHasOnePrimary()) || shard.hasSteadyPrimary()) {
                out.accept(new Action.Annotate(member, spent, "retiring the volume of " + member));
            }
            return;
        }
        // With no persistence left in the spec, each volume goes by the policy that it last had.
        if ((snapshot.desired().deletesVolumes()
                        || snapshot.desired().persistence().isEmpty())
                && member.volumeIs(volume -> volume.owned() && !volume.terminating())
                && isSuperseded(member)) {
            out.accept(new Action.DeleteVolume(member));
        }
        if (member.recorded(Annotation.RETIRED)
                .filter(since -> snapshot.hasPassed(Timings.RETIRED_LIFE, since)
                        || retiredAfter(since, shard) >= RETIRED_ADDRESSES_PER_SHARD)
                .isPresent()) {
            out.accept(new Action.DeleteService(member));
        }
    }

    private static long retiredAfter(Instant time, Shard shard) {
        return shard.all().stream()
                .flatMap(member -> member.recorded(Annotation.RETIRED).stream())
                .filter(time::isBefore)
                .count();
    }
}
