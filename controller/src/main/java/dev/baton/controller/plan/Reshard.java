package dev.baton.controller.plan;

import dev.baton.controller.model.Member;
import dev.baton.controller.model.Shard;
import dev.baton.controller.model.Slots;
import dev.baton.controller.model.Snapshot;
import dev.baton.controller.model.Transfers;
import dev.baton.controller.plan.Action.Migrate;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * Evens the slots out over the shards of the spec, one migration at a time. Who owns what is the only record of
 * progress, so a failed migration, a new operator and a reversed edit all carry on from whatever they find. A shard
 * that is to go ends up vacant, and {@link Resize} then removes it.
 */
final class Reshard implements Step {
    private static final int FAILURES_BEFORE_STALLED = 3;
    private static final Duration BACK_OFF_PER_FAILURE = Duration.ofSeconds(3);
    private static final int LONGEST_BACK_OFF = 20;
    private static final int KEY_BY_KEY_AT_ONCE = 128;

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
        return next(snapshot)
                .map(transfer -> obstacle(snapshot, transfer)
                        .<List<Move>>map(List::of)
                        .orElseGet(() -> attempt(snapshot, transfer)))
                .orElse(List.of());
    }

    /** Whether slots are moving, or are to move as soon as the shards are ready. */
    static boolean isUnderWay(Snapshot snapshot) {
        return snapshot.servers().anyMatch(up -> up.transfers().isRunning())
                || (snapshot.everySlotHasOnePrimary()
                        && next(snapshot)
                                .map(transfer -> obstacle(snapshot, transfer)
                                        .<Move>map(wait -> wait)
                                        .orElseGet(() -> choose(snapshot, transfer)))
                                .filter(move -> !move.needsPerson())
                                .isPresent());
    }

    private static Optional<Balance.Transfer> next(Snapshot snapshot) {
        return Balance.next(owned(snapshot), snapshot.desired().shards());
    }

    private static Move choose(Snapshot snapshot, Balance.Transfer whole) {
        // Few slots move in one pass that way, and those that are left are measured again.
        Member source = snapshot.shards().get(whole.from()).primary().orElseThrow();
        Balance.Transfer transfer = IoThreads.methodFrom(snapshot, source) == Migrate.Method.ATOMIC
                ? whole
                : whole.limitedTo(KEY_BY_KEY_AT_ONCE, owned(snapshot).get(whole.to()));
        List<Balance.Transfer> transfers = new ArrayList<>(List.of(transfer));
        transfers.addAll(
                Balance.alternatives(owned(snapshot), snapshot.desired().shards(), transfer));
        return SlotRoom.choose(snapshot, transfers);
    }

    private static List<Slots> owned(Snapshot snapshot) {
        return snapshot.shards().stream().map(Shard::slots).toList();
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
                : SlotRoom.ofScaleIn(snapshot);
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
            moves.add(choose(snapshot, transfer));
        }
        return moves;
    }
}
