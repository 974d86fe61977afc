package dev.baton.controller.simulator;

import dev.baton.controller.model.server.Replication;

/** The readiness and stop scripts. {@code RunningScriptsTest} holds this to what the real ones do. */
final class RunningScripts {
    /** A server, as far as these scripts tell one from another. */
    enum Role {
        BLANK,
        PRIMARY,
        LINKED_REPLICA,
        UNLINKED_REPLICA,
        DISMISSED_REPLICA
    }

    enum Stop {
        HANDS_OVER,
        ENDS_AS_PRIMARY,
        ASKS_TO_BE_WITHDRAWN
    }

    private RunningScripts() {}

    static Role roleOf(Valkey valkey) {
        if (valkey.link == Replication.Link.UP) {
            return valkey.dismissed ? Role.DISMISSED_REPLICA : Role.LINKED_REPLICA;
        }
        return valkey.self.ownsSlots() ? Role.PRIMARY : valkey.self.replica ? Role.UNLINKED_REPLICA : Role.BLANK;
    }

    static boolean isReady(Role role) {
        return role != Role.BLANK && role != Role.UNLINKED_REPLICA;
    }

    /** What a stopping server does, beside another member of its shard. */
    static Stop stop(Role own, Role other) {
        if (own != Role.PRIMARY) {
            return Stop.ASKS_TO_BE_WITHDRAWN;
        }
        return other == Role.LINKED_REPLICA ? Stop.HANDS_OVER : Stop.ENDS_AS_PRIMARY;
    }
}
