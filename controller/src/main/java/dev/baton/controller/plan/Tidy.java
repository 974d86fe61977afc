package dev.baton.controller.plan;

import static java.util.function.Predicate.not;

import dev.baton.controller.model.Arrival;
import dev.baton.controller.model.Member;
import dev.baton.controller.model.MemberAddress;
import dev.baton.controller.model.MemberPod;
import dev.baton.controller.model.MemberVolume;
import dev.baton.controller.model.Revisions;
import dev.baton.controller.model.Shard;
import dev.baton.controller.model.Snapshot;
import dev.baton.controller.plan.Action.ClearArrival;
import dev.baton.controller.plan.Action.ClearRequest;
import dev.baton.controller.plan.Action.DeleteRevision;
import dev.baton.controller.plan.Action.DeleteService;
import dev.baton.controller.plan.Action.DeleteVolume;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** Removes notes and objects that have done their job. */
final class Tidy implements Step {

    // Idle clients keep a removed member's address until they next make a call.
    private static final Duration REMAINS_LIFE = Duration.ofDays(1);

    // Each surge leaves one behind, and a cluster has only so many Service addresses.
    private static final int RETIRED_ADDRESSES_PER_SHARD = 8;

    @Override
    public List<Move> propose(Snapshot snapshot) {
        List<Move> moves = new ArrayList<>();
        snapshot.members()
                .filter(member -> hasArrived(snapshot, member))
                .forEach(member -> moves.add(new ClearArrival(member)));
        snapshot.everyMember()
                .filter(member -> member.isRetired() && member.pod().isEmpty())
                .forEach(member -> removeRemains(snapshot, member, moves));

        snapshot.members()
                .filter(member -> member.isTemporary() && !snapshot.hasMemberToSpare(snapshot.shardOf(member)))
                .forEach(member -> moves.add(new Action.Keep(member)));

        Revisions revisions = snapshot.revisions();
        Set<String> inUse = new HashSet<>(Set.of(revisions.target()));
        revisions.lastProven().ifPresent(inUse::add);
        snapshot.everyMember().forEach(member -> member.pod().ifPresent(pod -> inUse.add(pod.revision())));
        revisions.stored().keySet().stream()
                .filter(not(inUse::contains))
                .sorted()
                .forEach(id -> moves.add(new DeleteRevision(id)));

        Set<String> approvals = Approval.inUse(snapshot);
        if (!approvals.equals(snapshot.requests().takeovers())) {
            moves.add(new ClearRequest(Approval.ANNOTATION, approvals));
        }
        if (FailoverRequest.isSpent(snapshot)) {
            moves.add(new ClearRequest(FailoverRequest.ANNOTATION, Set.of()));
        }
        return moves;
    }

    private static boolean hasArrived(Snapshot snapshot, Member member) {
        if (member.arrival().isEmpty() || !snapshot.serves(member) || !member.podIs(MemberPod::ready)) {
            return false;
        }
        Arrival arrival = member.arrival().get();
        boolean stillToGo =
                member.podIs(pod -> arrival.replaces().filter(pod.uid()::equals).isPresent());
        // A restart that was noted but not carried out is called off once the roll has other plans.
        return !stillToGo || snapshot.shardOf(member).isPrimary(member) || !Roll.restartsNext(snapshot, member);
    }

    // A member can take over just after it is retired, and die before any server hears of it. So unless the primary has
    // served ever since, the volume may have the newer copy, and a person gets time to look for it.
    private static boolean isSuperseded(Snapshot snapshot, Member member, MemberVolume volume) {
        Shard shard = snapshot.shardOf(member);
        return volume.retiredAt()
                .filter(retired -> shard.vacant()
                        || snapshot.hasPassed(REMAINS_LIFE, retired)
                        || shard.primary()
                                .filter(primary -> primary.podIs(pod -> hasServedSince(pod, retired)))
                                .isPresent())
                .isPresent();
    }

    private static boolean hasServedSince(MemberPod pod, Instant time) {
        return pod.since().isBefore(time)
                && pod.readySince().filter(time::isAfter).isPresent();
    }

    private static void removeRemains(Snapshot snapshot, Member member, List<Move> moves) {
        if (snapshot.desired().deletesVolumes()
                && member.volume()
                        .filter(volume ->
                                volume.owned() && !volume.terminating() && isSuperseded(snapshot, member, volume))
                        .isPresent()) {
            moves.add(new DeleteVolume(member));
        }
        if (member.address()
                .flatMap(MemberAddress::retiredAt)
                .filter(since -> snapshot.hasPassed(REMAINS_LIFE, since)
                        || retiredAfter(since, snapshot.shardOf(member)) >= RETIRED_ADDRESSES_PER_SHARD)
                .isPresent()) {
            moves.add(new DeleteService(member));
        }
    }

    private static long retiredAfter(Instant time, Shard shard) {
        return shard.all().stream()
                .flatMap(member -> member.address().flatMap(MemberAddress::retiredAt).stream())
                .filter(time::isBefore)
                .count();
    }
}
