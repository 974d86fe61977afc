package dev.baton.controller.spec;

import java.util.Map;

/** The settings that the safety of mode Replication rests on. */
final class ReplicationSettings {
    private static final String UP_TO_TEN = "[1-9]|10";

    private ReplicationSettings() {}

    /** Refuses those that are unsafe, and removes the one that only a pod may give its server. */
    static void settle(Map<String, String> live) throws InvalidSpecException {
        require(
                live,
                "min-replicas-max-lag",
                UP_TO_TEN,
                "from 1 to 10",
                "a primary that is cut off would go on taking writes");
        require(
                live,
                "repl-ping-replica-period",
                UP_TO_TEN,
                "from 1 to 10",
                "an idle primary would pass for one that is cut off");
        require(live, "replica-read-only", "(?i)yes", "yes", "a former primary would acknowledge writes that are lost");
        // It is the default, and a server that has restarted must not have it before it has a role.
        live.computeIfPresent(
                "replica-serve-stale-data", (name, value) -> value.equalsIgnoreCase("yes") ? null : value);
    }

    private static void require(Map<String, String> live, String name, String pattern, String safe, String harm)
            throws InvalidSpecException {
        String value = live.get(name);
        if (value != null && !value.matches(pattern)) {
            throw new InvalidSpecException(
                    "config." + name, "must be " + safe + " in mode Replication, or " + harm + ": correct it");
        }
    }
}
