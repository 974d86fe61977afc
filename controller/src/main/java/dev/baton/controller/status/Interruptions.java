package dev.baton.controller.status;

import dev.baton.api.ValkeyClusterStatus;
import dev.baton.api.ValkeyClusterStatus.Interruption;
import dev.baton.controller.model.Snapshot;
import dev.baton.controller.model.Timings;
import dev.baton.controller.model.member.Member;
import dev.baton.controller.model.member.MemberPod;
import dev.baton.controller.model.topology.Shard;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** The times that a primary ended without handing over, and why. */
final class Interruptions {
    private static final int KEPT = 20;
    private static final String UNEXPLAINED = "its primary's pod was lost, or its server stopped answering";

    private Interruptions() {}

    static List<Interruption> of(ValkeyClusterStatus last, Snapshot snapshot) {
        List<Interruption> all = new ArrayList<>(last.interruptions());
        for (ValkeyClusterStatus.Shard was : last.shards()) {
            if (wasInterrupted(was, snapshot)) {
                String pod = formerPod(was, snapshot.shards().get(was.index()));
                all.add(new Interruption(Statuses.seconds(snapshot.now()), was.index(), pod, UNEXPLAINED));
            }
        }
        all.replaceAll(it -> it.cause().equals(UNEXPLAINED) ? explained(it, snapshot) : it);
        return all.subList(Math.max(0, all.size() - KEPT), all.size());
    }

    private static boolean wasInterrupted(ValkeyClusterStatus.Shard was, Snapshot snapshot) {
        if (was.runId() == null || was.index() >= snapshot.shards().size()) {
            return false;
        }
        Shard shard = snapshot.shards().get(was.index());
        return shard.all().stream().noneMatch(it -> it.serverIs(up -> up.runId().equals(was.runId())))
                && shard.primary()
                        // The same node in a new pod has been stopped in good order, and has saved.
                        .filter(primary -> primary.serverIs(up -> up.id().equals(was.nodeId()))
                                ? primary.podIs(pod -> pod.lastExit().isPresent())
                                : !Failover.wasHandedOver(shard, was))
                        .isPresent();
    }

    // Status names no pod while a shard has no primary, but the new one still lists the node at its address.
    private static String formerPod(ValkeyClusterStatus.Shard was, Shard shard) {
        return Optional.ofNullable(was.primary())
                .or(() -> Optional.ofNullable(was.nodeId())
                        .flatMap(id -> shard.primary().flatMap(Member::up).flatMap(up -> up.peer(id)))
                        .flatMap(node -> shard.all().stream()
                                .filter(member -> member.hasAddress(node.address()))
                                .findFirst())
                        .map(Member::toString))
                .orElse("");
    }

    // Baton is quicker than the kubelet, so the cause may come a few passes later.
    private static Interruption explained(Interruption it, Snapshot snapshot) {
        Instant time = Instant.parse(it.time());
        return snapshot.everyMember()
                .filter(member -> member.toString().equals(it.pod()))
                .flatMap(member -> member.pod().flatMap(MemberPod::lastExit).stream()
                        .filter(exit -> Duration.between(exit.at(), time).abs().compareTo(Timings.EXIT_EXPLAINS) < 0)
                        .map(exit -> new Interruption(it.time(), it.shard(), it.pod(), describe(member, exit))))
                .findFirst()
                .orElse(it);
    }

    static String describe(Member member, MemberPod.Exit exit) {
        return "the server of " + member + " " + exit.cause();
    }
}
