package dev.baton.controller.status;

import dev.baton.api.ValkeyClusterStatus;
import dev.baton.controller.model.Snapshot;
import dev.baton.controller.model.member.HandOverRecord;
import dev.baton.controller.model.member.Member;
import dev.baton.controller.model.topology.Shard;
import java.util.List;

/** A shard has another primary than status last showed, and not by a hand-over. */
record Failover(Member primary) {

    static List<Failover> since(ValkeyClusterStatus last, Snapshot snapshot) {
        List<Shard> shards = snapshot.shards();
        return last.shards().stream()
                .filter(was -> was.nodeId() != null && was.index() < shards.size())
                .flatMap(was -> shards.get(was.index()).primary().stream()
                        // One that began empty is a loss, which has an event of its own.
                        .filter(it -> it.serverIs(up ->
                                !up.id().equals(was.nodeId()) && !up.vitals().startedEmpty()))
                        .filter(it -> !wasHandedOver(snapshot.shardOf(it), was)))
                .map(Failover::new)
                .toList();
    }

    static boolean wasHandedOver(Shard shard, ValkeyClusterStatus.Shard was) {
        return shard.all().stream()
                .filter(former -> former.toString().equals(was.primary())
                        || former.serverIs(up -> up.id().equals(was.nodeId())))
                .anyMatch(former -> (former.isUp() && former.isStopping())
                        || former.handOver()
                                .filter(record -> record.error().isEmpty()
                                        && (record.redirects().isEmpty() || isOfThatTerm(shard, former, record, was)))
                                .isPresent());
    }

    // An operator can confirm a hand-over, and die before it writes status.
    private static boolean isOfThatTerm(
            Shard shard, Member former, HandOverRecord record, ValkeyClusterStatus.Shard was) {
        return former.serverIs(up -> up.runId().equals(was.runId()))
                && shard.membersBeside(former).stream()
                        .flatMap(other -> other.handOver().stream())
                        .noneMatch(later -> later.at().isAfter(record.at()));
    }
}
