package dev.baton.acl;

import java.util.Set;

/** The versions of Valkey whose commands differ in a way that matters to Baton. */
public enum Dialect {
    VALKEY_8,
    VALKEY_9;

    private static final Set<Command> SINCE_9 = Set.of(
            Command.CLUSTER_MIGRATESLOTS,
            Command.CLUSTER_GETSLOTMIGRATIONS,
            Command.CLUSTER_SYNCSLOTS,
            Command.COMMANDLOG_LEN);

    public boolean has(Command command) {
        return this == VALKEY_9 || !SINCE_9.contains(command);
    }
}
