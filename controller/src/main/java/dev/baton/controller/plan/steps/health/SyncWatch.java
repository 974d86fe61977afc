package dev.baton.controller.plan.steps.health;

import dev.baton.controller.model.Snapshot;
import dev.baton.controller.model.Timings;
import dev.baton.controller.model.member.Annotation;
import dev.baton.controller.model.member.Member;
import dev.baton.controller.model.member.MemberPod;
import dev.baton.controller.model.member.SyncBaseline;
import dev.baton.controller.model.server.Server;
import dev.baton.controller.model.topology.Phase;
import dev.baton.controller.model.topology.Shard;
import dev.baton.controller.plan.action.Action.Annotate;
import dev.baton.controller.plan.action.Proposal;
import dev.baton.controller.plan.action.Reason;
import dev.baton.controller.plan.action.Step;
import dev.baton.controller.plan.query.Forks;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;

/** Notices a replica whose full sync keeps starting again, which would otherwise look like one long sync. */
public record SyncWatch(Snapshot snapshot, Consumer<Proposal> out) implements Step {

    private static final int RESTARTS = 3;

    @Override
    public void propose() {

        for (Shard shard : snapshot.shards()) {
            shard.primary().ifPresent(primary -> {
                List<Member> syncing = shard.membersBeside(primary).stream()
                        .filter(member -> member.isUnreadyFor(Timings.SLOW_SYNC, snapshot.now()))
                        .filter(member -> switch (shard.phaseOf(member)) {
                            case Phase.Joining joining -> member.serverIs(Server.Up::isReplica);
                            case Phase.Silent silent -> member.isSilent(Server.Silence.LOADING);
                            default -> false;
                        })
                        .toList();
                syncing.forEach(
                        replica -> watch(primary, replica, syncing.size()).ifPresent(out));
            });
        }
    }

    private static Optional<Proposal> watch(Member primary, Member replica, int sharing) {
        Server.Up source = primary.answer();
        Server.Usage counts = source.usage();
        MemberPod pod = replica.pod().orElseThrow();
        String episode = source.runId() + "@" + pod.unreadySince().orElseThrow();
        Optional<SyncBaseline> baseline = replica.recorded(Annotation.SYNC_BASELINE)
                .filter(it -> it.episode().equals(episode));
        if (baseline.isEmpty()) {
            var now = new SyncBaseline(episode, counts.fullSyncs(), counts.bufferOverruns());
            return Optional.of(
                    new Annotate(replica, Annotation.SYNC_BASELINE.to(now), "counting the full syncs of " + replica));
        }
        if (counts.fullSyncs() - baseline.get().fullSyncs() < (long) RESTARTS * sharing) {
            return Optional.empty();
        }
        String cause = counts.bufferOverruns() > baseline.get().bufferOverruns()
                ? "writes during the sync overrun its output buffer. Raise the replica class of config.client-output-buffer-limit, or the memory limit"
                : Forks.shortage(primary)
                        .orElse("its link breaks or times out. See the log of " + primary
                                + ", and raise config.repl-timeout if it reports a timeout");
        return Optional.of(
                Reason.SYNC_FAILING.at(replica, "the full sync of " + replica + " keeps restarting: " + cause));
    }
}
