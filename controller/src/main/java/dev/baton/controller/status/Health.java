package dev.baton.controller.status;

import static java.util.stream.Collectors.joining;

import dev.baton.controller.model.Snapshot;
import dev.baton.controller.model.Timings;
import dev.baton.controller.model.member.Annotation;
import dev.baton.controller.model.member.Member;
import dev.baton.controller.model.server.ClusterNode;
import dev.baton.controller.model.server.Slots;
import dev.baton.controller.model.topology.Shard;
import java.util.ArrayList;
import java.util.List;

/** Whether every slot is served, and whether a fault has cost a shard a copy. */
final class Health {
    private Health() {}

    static Slots unserved(Snapshot snapshot) {
        return Slots.ALL.minus(Slots.union(snapshot.shards().stream()
                .flatMap(shard -> shard.claims().stream().filter(claim -> isServed(snapshot, shard, claim)))
                .map(ClusterNode::slots)));
    }

    // A primary that is silent to the operator alone still serves clients, so its peers are asked too.
    private static boolean isServed(Snapshot snapshot, Shard shard, ClusterNode claim) {
        for (Member member : shard.all()) {
            if (member.serverIs(up -> up.id().equals(claim.id()))) {
                return member.answer().vitals().takesRequests();
            }
        }
        return shard.ownersMember().filter(Member::isSilent).isPresent() && snapshot.isHeard(claim.id());
    }

    /** One line for each shard that lacks a copy, other than one that Baton itself has taken away or not yet added. */
    static List<String> faults(Snapshot snapshot) {
        List<String> faults = new ArrayList<>();
        for (Shard shard : snapshot.shards()) {
            List<Member> lost = shard.members().stream()
                    .filter(member -> isLost(snapshot, shard, member))
                    .toList();
            int left = shard.members().size() - lost.size();
            if (!shard.vacant() && !lost.isEmpty() && left < snapshot.desired().membersPerShard()) {
                faults.add(lost.stream()
                        .map(it -> it + " does not serve ("
                                + shard.whyNotServing(it).orElseThrow() + ")")
                        .collect(joining(", ", "shard " + shard.index() + ": ", "")));
            }
        }
        return faults;
    }

    private static boolean isLost(Snapshot snapshot, Shard shard, Member member) {
        boolean reconnecting = member.isUp()
                && shard.all().stream()
                        .flatMap(any -> any.handOver().stream())
                        .anyMatch(record -> !snapshot.hasPassed(Timings.REPLICAS_RECONNECT, record.at()));
        return !shard.serves(member)
                && member.pendingStart().isEmpty()
                && !member.has(Annotation.HIBERNATED)
                && !reconnecting;
    }
}
