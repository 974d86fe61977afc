package dev.baton.controller.plan.query;

import dev.baton.controller.model.Snapshot;
import dev.baton.controller.model.member.Member;
import dev.baton.controller.model.server.Slots;
import dev.baton.controller.model.topology.Shard;
import dev.baton.controller.plan.action.Action.Migrate;
import dev.baton.controller.plan.action.Proposal;
import dev.baton.controller.plan.action.Reason;
import dev.baton.controller.plan.action.Wait;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Which slots move next, and what is in their way. */
public final class Resharding {
    private static final int KEY_BY_KEY_AT_ONCE = 128;

    private Resharding() {}

    /** Whether slots are moving, or are to move as soon as the shards are ready. */
    public static boolean isUnderWay(Snapshot snapshot) {
        return snapshot.servers().anyMatch(up -> up.transfers().isRunning())
                || (snapshot.everySlotHasOnePrimary()
                        && next(snapshot)
                                .map(transfer -> obstacle(snapshot, transfer)
                                        .<Proposal>map(wait -> wait)
                                        .orElseGet(() -> choose(snapshot, transfer)))
                                .filter(proposal -> !proposal.needsPerson())
                                .isPresent());
    }

    public static Optional<Balance.Transfer> next(Snapshot snapshot) {
        return Balance.next(owned(snapshot), snapshot.desired().shards());
    }

    public static Proposal choose(Snapshot snapshot, Balance.Transfer whole) {
        // Few slots move in one pass that way, and those that are left are measured again.
        Member source = snapshot.shard(whole.from()).primary().orElseThrow();
        Balance.Transfer transfer = IoThreads.methodFrom(snapshot, source) == Migrate.Method.ATOMIC
                ? whole
                : whole.limitedTo(KEY_BY_KEY_AT_ONCE, owned(snapshot).get(whole.to()));
        List<Balance.Transfer> transfers = new ArrayList<>(List.of(transfer));
        transfers.addAll(
                Balance.alternatives(owned(snapshot), snapshot.desired().shards(), transfer));
        return SlotRoom.choose(snapshot, transfers);
    }

    public static Optional<Wait> obstacle(Snapshot snapshot, Balance.Transfer transfer) {
        if (!snapshot.canMigrateSlots()) {
            return Optional.of(Reason.RESHARDING_UNSUPPORTED.inCluster(
                    "slots must move to even out " + snapshot.desired().shards()
                            + " shards, and resharding needs Valkey 9. Upgrade the image, or revert shards"));
        }
        return snapshot.shard(transfer.to()).leader().isEmpty()
                ? Optional.of(Reason.RESHARDING.inShard(transfer.to(), "waiting for a server to take slots"))
                : SlotRoom.ofScaleIn(snapshot);
    }

    private static List<Slots> owned(Snapshot snapshot) {
        return snapshot.shards().stream().map(Shard::slots).toList();
    }
}
