package dev.baton.controller.plan;

import dev.baton.controller.model.Member;
import dev.baton.controller.model.Server;
import dev.baton.controller.model.Shard;
import dev.baton.controller.model.Slots;
import dev.baton.controller.model.Snapshot;
import dev.baton.controller.model.Transfers;
import dev.baton.controller.plan.Action.Migrate;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.LongStream;

/**
 * Evens the slots out over the shards of the spec, one atomic migration at a time. Who owns what is the only record of
 * progress, so a failed migration, a new operator and a reversed edit all carry on from whatever they find. A shard
 * that is to go ends up vacant, and {@link Resize} then removes it.
 */
final class Reshard implements Step {
    private static final int FAILURES_BEFORE_STALLED = 3;
    private static final Duration BACK_OFF_PER_FAILURE = Duration.ofSeconds(3);
    private static final int LONGEST_BACK_OFF = 20;
    private static final long MIB = 1 << 20;

    @Override
    public List<Move> propose(Snapshot snapshot) {
        for (Shard shard : snapshot.shards()) {
            Optional<Transfers.Job> running = shard.all().stream()
                    .flatMap(member -> member.up().stream())
                    .flatMap(up -> up.transfers().jobs().stream())
                    .filter(job -> job.state() == Transfers.State.RUNNING)
                    .findFirst();
            if (running.isPresent()) {
                return List.of(Wait.inShard(
                        shard.index(),
                        Reason.RESHARDING,
                        "slots " + running.get().slots() + " are moving"));
            }
        }
        // Repair comes first, and says for itself what it waits for.
        if (!snapshot.everySlotHasOnePrimary()) {
            return List.of();
        }
        return Balance.next(
                        snapshot.shards().stream().map(Shard::slots).toList(),
                        snapshot.desired().shards())
                .map(transfer -> obstacle(snapshot, transfer)
                        .<List<Move>>map(List::of)
                        .orElseGet(() -> attempt(snapshot, transfer)))
                .orElse(List.of());
    }

    private static Optional<Wait> obstacle(Snapshot snapshot, Balance.Transfer transfer) {
        if (!snapshot.canMigrateSlots()) {
            return Optional.of(Wait.inCluster(
                    Reason.RESHARDING_UNSUPPORTED,
                    "slots must move to even out " + snapshot.desired().shards()
                            + " shards, and resharding needs Valkey 9. Upgrade the image, or revert shards"));
        }
        return snapshot.shards().get(transfer.to()).leader().isEmpty()
                ? Optional.of(Wait.inShard(transfer.to(), Reason.RESHARDING, "waiting for a server to take slots"))
                : wouldNotFit(snapshot);
    }

    // An estimate: it takes the keys to be spread evenly over the slots that move.
    private static Optional<Wait> wouldNotFit(Snapshot snapshot) {
        int wanted = snapshot.desired().shards();
        List<Shard> leaving =
                snapshot.shards().subList(wanted, snapshot.shards().size());
        long bytes = leaving.stream()
                .flatMap(shard -> shard.primary().flatMap(Member::up).stream())
                .mapToLong(up -> up.usage().dataBytes())
                .sum();
        int slots = leaving.stream().mapToInt(shard -> shard.slots().size()).sum();
        if (slots == 0) {
            return Optional.empty();
        }
        for (Shard shard : snapshot.shards().subList(0, wanted)) {
            Server.Usage usage =
                    shard.leader().flatMap(Member::up).map(Server.Up::usage).orElse(null);
            if (usage == null) {
                continue;
            }
            // The same edit may lower it, by a roll that is still to come.
            long room = LongStream.of(
                            usage.maxBytes(),
                            snapshot.desired()
                                    .settings()
                                    .maxmemory(snapshot.desired().revision()))
                    .filter(max -> max > 0)
                    .min()
                    .orElse(Long.MAX_VALUE);
            long needed = usage.usedBytes()
                    + bytes * Math.clamp(Slots.COUNT / wanted - shard.slots().size(), 0, slots) / slots;
            if (needed > room) {
                return Optional.of(Wait.inShard(
                        shard.index(),
                        Reason.DATA_DOES_NOT_FIT,
                        "with %d shards it would hold about %d MiB, and its maxmemory is %d MiB. Raise maxmemory, delete keys, or revert shards"
                                .formatted(wanted, needed / MIB, room / MIB)));
            }
        }
        return Optional.empty();
    }

    // Each attempt forks the source, so a failing one is repeated less and less often.
    private static List<Move> attempt(Snapshot snapshot, Balance.Transfer transfer) {
        Member source = snapshot.shards().get(transfer.from()).primary().orElseThrow();
        Member target = snapshot.shards().get(transfer.to()).leader().orElseThrow();
        List<Transfers.Job> failures = source.up().orElseThrow().transfers().jobs().stream()
                .filter(Transfers.Job::outgoing)
                .takeWhile(job -> job.state() == Transfers.State.FAILED)
                .toList();
        List<Move> moves = new ArrayList<>();
        if (!failures.isEmpty()) {
            String failure = "moving slots to " + target + " failed ("
                    + failures.getFirst().message() + ")";
            moves.add(
                    failures.size() >= FAILURES_BEFORE_STALLED
                            ? Wait.inShard(
                                    transfer.from(),
                                    Reason.MIGRATION_FAILING,
                                    failure + ". The slots stay where they are. See the logs of both pods")
                            : Wait.inShard(transfer.from(), Reason.RESHARDING, failure + ", and will be tried again"));
        }
        if (failures.isEmpty()
                || snapshot.hasPassed(
                        BACK_OFF_PER_FAILURE.multipliedBy(Math.min(failures.size(), LONGEST_BACK_OFF)),
                        failures.getFirst().updated())) {
            moves.add(new Migrate(source, target, transfer.slots()));
        }
        return moves;
    }
}
