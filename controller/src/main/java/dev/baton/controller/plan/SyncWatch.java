package dev.baton.controller.plan;

import dev.baton.controller.model.Member;
import dev.baton.controller.model.MemberPod;
import dev.baton.controller.model.Server;
import dev.baton.controller.model.Shard;
import dev.baton.controller.model.Snapshot;
import dev.baton.controller.model.SyncBaseline;
import dev.baton.controller.plan.Action.NoteSyncs;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Notices a replica whose full sync keeps starting again, which would otherwise look like one long sync. */
final class SyncWatch implements Step {
    private static final Duration SLOW = Duration.ofSeconds(10);
    private static final int RESTARTS = 3;

    @Override
    public List<Move> propose(Snapshot snapshot) {
        List<Move> moves = new ArrayList<>();
        for (Shard shard : snapshot.shards()) {
            shard.primary().ifPresent(primary -> {
                List<Member> syncing = shard.membersBeside(primary).stream()
                        .filter(member -> member.isUnreadyFor(SLOW, snapshot.now())
                                && !member.podIs(MemberPod::terminating)
                                && !shard.serves(member))
                        .filter(member ->
                                member.serverIs(Server.Up::isReplica) || member.isSilent(Server.Silence.LOADING))
                        .toList();
                syncing.forEach(
                        replica -> watch(primary, replica, syncing.size()).ifPresent(moves::add));
            });
        }
        return moves;
    }

    private static Optional<Move> watch(Member primary, Member replica, int sharing) {
        Server.Up source = primary.up().orElseThrow();
        Server.Usage counts = source.usage();
        MemberPod pod = replica.pod().orElseThrow();
        String episode = source.vitals().runId() + "@" + pod.unreadySince().orElseThrow();
        Optional<SyncBaseline> baseline =
                pod.notes().syncBaseline().filter(it -> it.episode().equals(episode));
        if (baseline.isEmpty()) {
            return Optional.of(
                    new NoteSyncs(replica, new SyncBaseline(episode, counts.fullSyncs(), counts.bufferOverruns())));
        }
        if (counts.fullSyncs() - baseline.get().fullSyncs() < (long) RESTARTS * sharing) {
            return Optional.empty();
        }
        String cause = counts.bufferOverruns() > baseline.get().bufferOverruns()
                ? "writes during the sync overrun its output buffer. Raise the replica class of config.client-output-buffer-limit, or the memory limit"
                : "its link breaks or times out. See the log of " + primary
                        + ", and raise config.repl-timeout if it reports a timeout";
        return Optional.of(Wait.inShard(
                replica.id().shard(),
                Reason.SYNC_FAILING,
                "the full sync of " + replica + " keeps restarting: " + cause));
    }
}
