package dev.baton.controller.plan;

import dev.baton.controller.model.Member;
import dev.baton.controller.model.MemberPod;
import dev.baton.controller.model.Replication;
import dev.baton.controller.model.Server;
import dev.baton.controller.model.Shard;
import dev.baton.controller.model.Snapshot;
import dev.baton.controller.plan.Action.Relink;
import java.util.List;
import java.util.stream.Stream;

/**
 * Frees a replica that has fallen back to {@code SYNC}, as Valkey does when {@code PSYNC} gets an unexpected error.
 *
 * <p>Such a replica receives every write, but its offset is its own and it acknowledges nothing. So for as long as that
 * link lasts it never counts as synced, and no hand-over to it can succeed.
 */
final class LegacyLinks implements Step {
    @Override
    public List<Move> propose(Snapshot snapshot) {
        return snapshot.shards().stream()
                .flatMap(shard -> shard.leader().stream()
                        // If a new sync does not end before the primary does, the old link would have lost less.
                        .filter(leader -> !leader.podIs(MemberPod::terminating))
                        .flatMap(leader -> onLegacyLinks(shard, leader)))
                .<Move>map(Relink::new)
                .toList();
    }

    // One in each shard, so that the others keep receiving writes meanwhile.
    private static Stream<Member> onLegacyLinks(Shard shard, Member leader) {
        Server.Up source = leader.up().orElseThrow();
        List<Member> replicas = shard.membersBeside(leader).stream()
                .filter(member -> !member.podIs(MemberPod::terminating))
                .toList();
        if (!replicas.stream().allMatch(member -> isLinked(member, source))) {
            return Stream.empty();
        }
        return replicas.stream()
                .filter(member -> shard.whyNotSynced(member).isPresent())
                .filter(member -> member.pod()
                        .flatMap(MemberPod::ip)
                        .filter(source.replication().muteReplicas()::contains)
                        .isPresent())
                .limit(1);
    }

    private static boolean isLinked(Member member, Server.Up source) {
        return member.serverIs(
                up -> up.self().isReplicaOf(source.id()) && up.replication().link() == Replication.Link.UP);
    }
}
