package dev.baton.controller.plan.steps.topology;

import dev.baton.controller.model.Snapshot;
import dev.baton.controller.model.Timings;
import dev.baton.controller.model.member.Member;
import dev.baton.controller.model.server.Transfers;
import dev.baton.controller.model.topology.Shard;
import dev.baton.controller.plan.action.Proposal;
import dev.baton.controller.plan.action.Reason;
import dev.baton.controller.plan.action.Step;
import dev.baton.controller.plan.query.Balance;
import dev.baton.controller.plan.query.Forks;
import dev.baton.controller.plan.query.Resharding;
import dev.baton.controller.plan.steps.roll.ScaleReplicas;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;

/**
 * Evens the slots out over the shards of the spec, one migration at a time. Who owns what is the only record of
 * progress, so a failed migration, a new operator and a reversed edit all carry on from whatever they find. A shard
 * that is to go ends up vacant, and {@link ScaleReplicas} then removes it.
 */
public record Reshard(Snapshot snapshot, Consumer<Proposal> out) implements Step {
    private static final int FAILURES_BEFORE_STALLED = 3;

    private static final int LONGEST_BACK_OFF = 20;

    @Override
    public void propose() {
        for (Shard shard : snapshot.shards()) {
            Optional<Transfers.Job> running = shard.all().stream()
                    .flatMap(member -> member.up().stream())
                    .flatMap(up -> up.transfers().jobs().stream())
                    .filter(job -> job.state() == Transfers.State.RUNNING)
                    .findFirst();
            if (running.isPresent()) {
                out.accept(Reason.RESHARDING.inShard(
                        shard.index(), "slots " + running.get().slots() + " are moving"));
                return;
            }
        }
        // Repair comes first, and says for itself what it waits for.
        if (snapshot.everySlotHasOnePrimary()) {
            Resharding.next(snapshot)
                    .ifPresent(it -> Resharding.obstacle(snapshot, it).ifPresentOrElse(out, () -> attempt(it)));
        }
    }

    // Each attempt forks the source, so a failing one is repeated less and less often.
    private void attempt(Balance.Transfer transfer) {
        Member source = snapshot.shard(transfer.from()).primary().orElseThrow();
        Member target = snapshot.shard(transfer.to()).leader().orElseThrow();
        List<Transfers.Job> failures = source.answer().transfers().jobs().stream()
                .filter(Transfers.Job::outgoing)
                .takeWhile(job -> job.state() == Transfers.State.FAILED)
                .toList();

        if (!failures.isEmpty()) {
            String failure = "moving slots to " + target + " failed ("
                    + failures.getFirst().message() + ")";
            out.accept(
                    failures.size() >= FAILURES_BEFORE_STALLED
                            ? Reason.MIGRATION_FAILING.inShard(
                                    transfer.from(),
                                    failure + ". The slots stay where they are"
                                            + Forks.shortage(source)
                                                    .map(": "::concat)
                                                    .orElse(". See the logs of both pods"))
                            : Reason.RESHARDING.inShard(transfer.from(), failure + ", and will be tried again"));
        }
        if (failures.isEmpty()
                || snapshot.hasPassed(
                        Timings.MIGRATION_BACK_OFF.multipliedBy(Math.min(failures.size(), LONGEST_BACK_OFF)),
                        failures.getFirst().updated())) {
            out.accept(Resharding.choose(snapshot, transfer));
        }
    }
}
