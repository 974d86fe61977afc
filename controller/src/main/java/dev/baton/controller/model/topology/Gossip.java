package dev.baton.controller.model.topology;

import dev.baton.controller.model.member.Member;
import dev.baton.controller.model.server.ClusterNode;
import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * One picture of the cluster's nodes, and the members whose servers hold it. Each server's picture is as large as the
 * cluster, but those that agree share one, so it is read once.
 */
public record Gossip(Map<String, ClusterNode> nodes, List<Member> holders) {

    @SuppressWarnings("IdentityHashMapUsage") // Comparing the pictures is the work that this saves.
    public static List<Gossip> among(List<Member> members) {
        Map<Map<String, ClusterNode>, Gossip> byIdentity = new IdentityHashMap<>();
        List<Gossip> views = new ArrayList<>();
        for (Member member : members) {
            member.up()
                    .ifPresent(up -> byIdentity
                            .computeIfAbsent(up.peers(), nodes -> {
                                views.add(new Gossip(nodes, new ArrayList<>()));
                                return views.getLast();
                            })
                            .holders()
                            .add(member));
        }
        return views;
    }

    public Optional<ClusterNode> of(String id) {
        return Optional.ofNullable(nodes.get(id));
    }
}
