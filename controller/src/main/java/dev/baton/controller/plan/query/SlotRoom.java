package dev.baton.controller.plan.query;

import dev.baton.api.Rollout;
import dev.baton.controller.model.Snapshot;
import dev.baton.controller.model.Timings;
import dev.baton.controller.model.member.Annotation;
import dev.baton.controller.model.member.Member;
import dev.baton.controller.model.member.SlotSizes;
import dev.baton.controller.model.server.Slots;
import dev.baton.controller.model.topology.Shard;
import dev.baton.controller.plan.action.Action;
import dev.baton.controller.plan.action.Proposal;
import dev.baton.controller.plan.action.Reason;
import dev.baton.controller.plan.action.Wait;
import java.util.List;
import java.util.Optional;
import java.util.stream.LongStream;

/**
 * Whether a shard has room for more slots. One that takes too much evicts keys of its own, and a single slot can hold
 * most of a shard. So unless all that the source holds would fit, the slots are measured first.
 */
final class SlotRoom {
    // Replicating the new keys fills the backlog and buffers, which count too.
    private static final double USABLE = 0.9;

    private static final double UNCHANGED = 0.05;

    private SlotRoom() {}

    /** The transfer that fits, of the first and its alternatives, or else what has to come before one. */
    static Proposal choose(Snapshot snapshot, List<Balance.Transfer> transfers) {
        Balance.Transfer first = transfers.getFirst();
        Member source = snapshot.shard(first.from()).primary().orElseThrow();
        long all = source.answer().usage().dataBytes();
        if (all <= free(snapshot, first.to()) || snapshot.skips(Rollout.Check.MEMORY)) {
            return migrate(snapshot, source, first);
        }
        Optional<SlotSizes> noted = source.recorded(Annotation.SLOT_SIZES)
                .filter(it -> it.slots().minus(first.slots()).isEmpty());
        Optional<Proposal> verdict = noted.filter(it -> it.slots().equals(first.slots()))
                .map(it -> place(snapshot, source, transfers, it.bytes() + Math.max(0, all - it.serverBytes())));
        Optional<SlotSizes> fresh = noted.filter(it -> !snapshot.hasPassed(Timings.SLOT_SIZES_LIFE, it.at()));
        // Measuring costs the server time, so a hold stands until its data has changed.
        boolean stillHeld = verdict.filter(Wait.class::isInstance).isPresent()
                && noted.filter(it -> Math.abs(all - it.serverBytes()) < all * UNCHANGED
                                && !snapshot.hasPassed(Timings.SLOT_HOLD_LIFE, it.at()))
                        .isPresent();
        if (verdict.isPresent() && (fresh.isPresent() || stillHeld)) {
            return verdict.get();
        }
        SlotSizes soFar = fresh.orElse(new SlotSizes(Slots.NONE, 0, all, snapshot.now()));
        return new Action.MeasureSlots(source, first.slots().minus(soFar.slots()), soFar);
    }

    private static Proposal place(Snapshot snapshot, Member source, List<Balance.Transfer> transfers, long bytes) {
        Balance.Transfer first = transfers.getFirst();
        return transfers.stream()
                .filter(transfer ->
                        snapshot.shard(transfer.to()).leader().isPresent() && bytes <= free(snapshot, transfer.to()))
                .findFirst()
                .<Proposal>map(transfer -> migrate(snapshot, source, transfer))
                .orElseGet(() -> Reason.DATA_DOES_NOT_FIT.inShard(
                        first.to(),
                        "slots %s hold %d MiB, and it has room for %d MiB. Raise maxmemory, revert shards or, to go on although keys may be evicted, add Memory to spec.rollout.skipChecks"
                                .formatted(first.slots(), bytes >> 20, free(snapshot, first.to()) >> 20)));
    }

    /** Holds a scale-in before it begins, if it would not fit even with the keys spread evenly over the slots. */
    static Optional<Wait> ofScaleIn(Snapshot snapshot) {
        int wanted = snapshot.desired().shards();
        List<Shard> leaving =
                snapshot.shards().subList(wanted, snapshot.shards().size());
        long bytes = leaving.stream()
                .flatMap(shard -> shard.primary().flatMap(Member::up).stream())
                .mapToLong(up -> up.usage().dataBytes())
                .sum();
        int slots = leaving.stream().mapToInt(shard -> shard.slots().size()).sum();
        if (slots == 0 || snapshot.skips(Rollout.Check.MEMORY)) {
            return Optional.empty();
        }
        for (Shard shard : snapshot.shards().subList(0, wanted)) {
            Optional<Member> leader = shard.leader();
            if (leader.isEmpty()) {
                continue;
            }
            long room = room(snapshot, leader.get());
            long needed = used(leader.get())
                    + (long) ((double) bytes
                            * Math.clamp(Slots.COUNT / wanted - shard.slots().size(), 0, slots)
                            / slots);
            if (needed > room) {
                return Optional.of(Reason.DATA_DOES_NOT_FIT.inShard(
                        shard.index(),
                        "with %d shards it would hold about %d MiB, and its maxmemory is %d MiB. Raise maxmemory, or revert shards"
                                .formatted(wanted, needed >> 20, room >> 20)));
            }
        }
        return Optional.empty();
    }

    private static Action.Migrate migrate(Snapshot snapshot, Member source, Balance.Transfer transfer) {
        return new Action.Migrate(
                source,
                snapshot.shard(transfer.to()).leader().orElseThrow(),
                transfer.slots(),
                IoThreads.methodFrom(snapshot, source));
    }

    private static long free(Snapshot snapshot, int shard) {
        Member leader = snapshot.shard(shard).leader().orElseThrow();
        return Math.max(0, (long) (room(snapshot, leader) * USABLE) - used(leader));
    }

    // The same edit may lower it, by a roll that is still to come.
    private static long room(Snapshot snapshot, Member leader) {
        return LongStream.of(
                        leader.answer().usage().maxBytes(),
                        leader.pod().orElseThrow().limits().mostData(),
                        snapshot.desired().settings().maxmemory(snapshot.targetLimits()))
                .filter(max -> max > 0)
                .min()
                .orElse(Long.MAX_VALUE);
    }

    private static long used(Member leader) {
        return leader.answer().usage().usedBytes();
    }
}
