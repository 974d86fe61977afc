package dev.baton.controller.plan.query;

import dev.baton.api.Rollout;
import dev.baton.controller.model.Snapshot;
import dev.baton.controller.model.Stage;
import dev.baton.controller.model.Timings;
import dev.baton.controller.model.desired.Settings;
import dev.baton.controller.model.member.Annotation;
import dev.baton.controller.model.member.Member;
import dev.baton.controller.model.member.PendingResize;
import dev.baton.controller.model.server.Replication;
import dev.baton.controller.model.server.Server;
import dev.baton.controller.model.topology.Shard;
import dev.baton.controller.plan.steps.config.Configure;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;

/** Settings that Baton puts above the spec's for a time. {@link Configure} puts the spec's back. */
public final class Overrides {

    private static final String SYNC_DELAY = "repl-diskless-sync-delay";

    private final Snapshot snapshot;
    private final boolean slotsMove;

    Overrides(Snapshot snapshot) {
        this.snapshot = snapshot;
        slotsMove = snapshot.members().anyMatch(member -> IoThreads.canBeStopped(snapshot, member))
                && Resharding.isUnderWay(snapshot);
    }

    /** Those that hold for as long as the snapshot shows their cause. */
    Settings lasting(Member member) {
        Map<String, String> values = new TreeMap<>();
        if (slotsMove && IoThreads.canBeStopped(snapshot, member)) {
            values.put("io-threads", "1");
        }
        // Older pods keep their settings, but a roll counts on no more replicas than the spec asks for.
        int minReplicas = snapshot.desired().settings().minReplicas();
        if (member.podIs(pod -> snapshot.settingsOf(pod).minReplicas() > minReplicas)) {
            values.put("min-replicas-to-write", String.valueOf(minReplicas));
        }
        // Valkey would elect it although a better copy exists. Baton can still promote it.
        if (member.serverIs(up -> up.hasDiverged()
                || (up.hasGap(Replication.Gap.FELL_BEHIND) && member.volume().isPresent()))) {
            values.put("cluster-replica-no-failover", "yes");
        }
        // A backup holds writes until its sources have forked.
        if (member.podIs(pod -> snapshot.settingsOf(pod).values().containsKey(SYNC_DELAY))
                && snapshot.backups().newest(it -> it.phase().isOpen()).isPresent()) {
            values.put(SYNC_DELAY, "0");
        }
        if (snapshot.stage() == Stage.FOLLOWING) {
            values.put("cluster-node-timeout", String.valueOf(Timings.FOLLOWERS_NODE_TIMEOUT.toMillis()));
        }
        // A smaller memory limit comes only after this.
        long room =
                member.recorded(Annotation.RESIZE).map(PendingResize::maxmemory).orElse(0L);
        if (room > 0
                && !wouldOverfill(member, room)
                && member.podIs(pod -> !isWithin(snapshot.settingsOf(pod).maxmemory(pod.limits()), room))) {
            values.put("maxmemory", String.valueOf(room));
        }
        return new Settings(values);
    }

    // Its data has grown since the resize was noted, or it has started again with its former maxmemory.
    private boolean wouldOverfill(Member member, long room) {
        Shard shard = snapshot.shardOf(member);
        // A replica ignores its maxmemory until it takes over, and then holds what its primary did.
        boolean follows = member.serverIs(Server.Up::isReplica)
                && !shard.isStillPaused(member)
                && shard.primaryIs(primary -> !exceeds(primary, room));
        return !snapshot.skips(Rollout.Check.MEMORY) && exceeds(member, room) && !follows;
    }

    private static boolean exceeds(Member member, long room) {
        return member.serverIs(
                up -> up.usage().usedBytes() > room && !isWithin(up.usage().maxBytes(), room));
    }

    private static boolean isWithin(long maxmemory, long room) {
        return maxmemory > 0 && maxmemory <= room;
    }

    /** Those that a replica has while it takes over. */
    public static Settings forHandOver(Snapshot snapshot, Member primary, Member replica) {
        Map<String, String> values = new TreeMap<>();
        // Clients reach a new primary a moment before its replicas do.
        if (replica.podIs(pod -> snapshot.settingsOf(pod).minReplicas() > 0)) {
            values.put("min-replicas-to-write", "0");
        }
        // It may lack a command that is first sent after Baton's last look. It must then end, and not take over.
        if (!software(snapshot, primary).equals(software(snapshot, replica))) {
            values.put("propagation-error-behavior", "panic-on-replicas");
        }
        return new Settings(values);
    }

    /** Whether a member may have those of {@link #forHandOver}, and still needs them. */
    static boolean areInForceForHandOver(Snapshot snapshot, Member member) {
        Shard shard = snapshot.shardOf(member);
        return member.settings().id().isEmpty()
                && shard.membersBeside(member).stream()
                        .anyMatch(former -> former.handOver()
                                .filter(record -> record.error().isEmpty()
                                        && !snapshot.hasPassed(Timings.HAND_OVER_ENDS, record.at()))
                                .isPresent())
                && !(shard.isPrimary(member) && shard.members().stream().allMatch(shard::serves));
    }

    private static Optional<List<String>> software(Snapshot snapshot, Member member) {
        return snapshot.revisionOf(member)
                .map(revision -> Stream.concat(
                                Stream.of(revision.image()),
                                revision.config().getOrDefault("loadmodule", List.of()).stream())
                        .toList());
    }
}
