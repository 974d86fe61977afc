package dev.baton.controller.plan.query;

import dev.baton.controller.model.Snapshot;
import dev.baton.controller.model.server.ClusterNode;
import dev.baton.controller.model.server.Server;
import java.util.Optional;
import java.util.stream.Stream;

/** Whether a replica would get the votes that a failover needs. */
public final class Election {

    private Election() {}

    // Being listed as a replica is not enough: a voter that does not know whose replica it is refuses its vote.
    public static boolean isWinnable(Snapshot snapshot, Server.Up replica) {
        Optional<String> primary = replica.self().follows();
        Stream<ClusterNode> seen = snapshot.voters().flatMap(voter -> voter.peer(replica.id()).stream());
        long votes = seen.filter(it -> primary.isPresent() && primary.equals(it.follows()))
                .count();
        // It counts by its own map, which may list owners that are long gone.
        long owners =
                replica.peers().values().stream().filter(ClusterNode::ownsSlots).count();
        return votes >= snapshot.quorum() && votes > owners / 2;
    }
}
