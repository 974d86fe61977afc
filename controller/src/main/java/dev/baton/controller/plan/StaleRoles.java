package dev.baton.controller.plan;

import dev.baton.controller.model.ClusterNode;
import dev.baton.controller.model.Gossip;
import dev.baton.controller.model.Member;
import dev.baton.controller.model.MemberPod;
import dev.baton.controller.model.Server;
import dev.baton.controller.model.Snapshot;
import dev.baton.controller.plan.Action.RaiseEpoch;
import java.time.Duration;
import java.util.List;

/**
 * Frees a server that takes a replica for a primary, and would do so for ever.
 *
 * <p>A blank server can have a higher epoch than the primary that it goes on to follow. If a peer gets its last message
 * as a primary after its first as a replica, Valkey ignores all later ones as stale, until that primary's epoch rises.
 */
final class StaleRoles implements Step {
    // A peer that merely has not heard yet does so well within this time.
    private static final Duration GOSSIP = Duration.ofSeconds(10);

    @Override
    public List<Move> propose(Snapshot snapshot) {
        List<Gossip> views = Gossip.among(snapshot.members().toList());
        return snapshot.shards().stream()
                .flatMap(shard -> shard.primary().stream())
                .filter(primary -> snapshot.shardOf(primary).membersBeside(primary).stream()
                        .filter(Member::isUp)
                        .anyMatch(replica -> isMistaken(snapshot, views, replica, primary)))
                .limit(1)
                .<Move>map(RaiseEpoch::new)
                .toList();
    }

    private static boolean isMistaken(Snapshot snapshot, List<Gossip> views, Member replica, Member primary) {
        ClusterNode owner = primary.up().orElseThrow().self();
        Server.Up server = replica.up().orElseThrow();
        return server.self().isReplicaOf(owner.id())
                && replica.pod()
                        .flatMap(MemberPod::readySince)
                        .filter(since -> snapshot.hasPassed(GOSSIP, since))
                        .isPresent()
                && views.stream()
                        .flatMap(view -> view.of(server.id()).stream())
                        .anyMatch(seen -> seen.role() == ClusterNode.Role.PRIMARY
                                && !seen.ownsSlots()
                                && seen.epoch() > owner.epoch());
    }
}
