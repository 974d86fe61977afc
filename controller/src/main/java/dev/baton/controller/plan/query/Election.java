package dev.baton.controller.plan.query;

import dev.baton.controller.model.Snapshot;
import dev.baton.controller.model.server.Server;

/** Whether a replica would get the votes that a failover needs. */
public final class Election {

    private Election() {}

    // Being listed as a replica is not enough: a voter that does not know whose replica it is refuses its vote.
    public static boolean isWinnable(Snapshot snapshot, Server.Up replica) {
        long votes = snapshot.voters()
                .flatMap(voter -> voter.peer(replica.id()).stream())
                .filter(seen -> seen.follows().isPresent()
                        && seen.follows().equals(replica.self().follows()))
                .count();
        return votes >= snapshot.quorum();
    }
}
