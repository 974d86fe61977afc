package dev.baton.controller.model.desired;

import java.util.Map;
import java.util.TreeMap;

/** The live settings that a server runs with: the user's, over Baton's defaults. What neither names is Valkey's own. */
public final class ServerSettings {
    private static final long MIB = 1 << 20;
    private static final String BUFFERS = "client-output-buffer-limit";
    private static final String BUFFER_LIMITS = "normal 0 0 0 slave %s pubsub 33554432 8388608 60";

    private ServerSettings() {}

    /** For a container that has the limits which its revision asks for. */
    public static Settings of(Revision revision, Settings given) {
        return of(revision, revision.serverLimits(), given);
    }

    public static Settings of(Revision revision, Limits limits, Settings given) {
        Map<String, String> values = defaults(revision);
        values.putAll(sizes(limits, given));
        // Each class of client has its own limit, so one that the user leaves out keeps its default.
        given.values()
                .forEach((name, value) -> values.merge(
                        name, value, (ours, theirs) -> name.equals(BUFFERS) ? ours + " " + theirs : theirs));
        return new Settings(values);
    }

    private static Map<String, String> defaults(Revision revision) {
        Map<String, String> defaults = new TreeMap<>();
        // Valkey's own. With less, a slow command gets a primary replaced, and what it then acknowledges is lost.
        defaults.put("cluster-node-timeout", "15000");
        // One shard's outage is not every shard's.
        defaults.put("cluster-require-full-coverage", "no");
        // Replicas come one at a time, so waiting for a second only adds five seconds to each.
        defaults.put("repl-diskless-sync-delay", "0");
        // A snapshot says how far it goes only while there is a backlog.
        defaults.put("repl-backlog-ttl", "0");
        // Or a replica whose disk fails would crash, and its copy in memory would be gone too.
        defaults.put("replica-ignore-disk-write-errors", "yes");

        if (revision.persistent()) {
            // Also with no save points. Without force, a server that
            // cannot save goes on taking writes until it is killed.
            defaults.put("shutdown-on-sigterm", "save force");
        } else {
            defaults.put("save", "");
            // Or a container that restarts would load the snapshot of its last full sync, however old.
            defaults.put("rdb-del-sync-files", "yes");
            // A blank replica has nothing to protect by saving the snapshot first, which takes up to a second longer.
            defaults.put("repl-diskless-load", "on-empty-db");
        }
        return defaults;
    }

    private static Map<String, String> sizes(Limits limits, Settings given) {
        Map<String, String> sizes = new TreeMap<>();
        limits.memory().ifPresent(limit -> sizes.put("maxmemory", String.valueOf(Settings.NONE.maxmemory(limits))));
        long memory = limits.memory().orElse((long) (given.maxmemory(limits) / Settings.DATA_SHARE_OF_LIMIT));
        if (memory == 0) {
            // Named although they are Valkey's own, so that they come back when maxmemory is removed.
            sizes.put("repl-backlog-size", String.valueOf(10 * MIB));
            sizes.put(BUFFERS, BUFFER_LIMITS.formatted("268435456 67108864 60"));
        } else {
            sizes.put("repl-backlog-size", String.valueOf(Math.clamp(memory / 20, MIB, 1024 * MIB)));
            // It holds all that is written during a full sync. A soft limit would end a sync that is merely long.
            sizes.put(BUFFERS, BUFFER_LIMITS.formatted(Math.max(memory / 4, 16 * MIB) + " 0 0"));
        }
        return sizes;
    }
}
