package dev.baton.controller.plan;

import dev.baton.controller.model.Server;
import dev.baton.controller.model.Snapshot;

/** Whether a replica would get the votes that a failover needs. */
final class Election {

    private Election() {}

    // Being listed as a replica is not enough: a voter that does not know whose replica it is refuses its vote.
    static boolean isWinnable(Snapshot snapshot, Server.Up replica) {
        long votes = snapshot.voters()
                .flatMap(voter -> voter.peer(replica.id()).stream())
                .filter(seen -> seen.follows().isPresent()
                        && seen.follows().equals(replica.self().follows()))
                .count();
        return votes >= snapshot.quorum();
    }
}
