package dev.baton.controller.render;

import static java.util.Objects.requireNonNull;

import dev.baton.controller.model.Revision;
import dev.baton.controller.model.Settings;
import dev.baton.controller.spec.LiveSettings;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.TreeMap;
import java.util.stream.Stream;

/** The live settings that a server runs with: the user's, over Baton's defaults, over Valkey's. */
public final class ServerSettings {
    private static final long MIB = 1 << 20;
    private static final String BUFFERS = "client-output-buffer-limit";

    private ServerSettings() {}

    /** What goes into a pod's config file. */
    static Map<String, String> atStart(Revision revision, Settings settings) {
        Map<String, String> values = defaults(revision, settings);
        // Each class of client has its own limit, so one that the user leaves out keeps its default.
        settings.values()
                .forEach((name, value) -> values.merge(
                        name, value, (ours, theirs) -> name.equals(BUFFERS) ? ours + " " + theirs : theirs));
        return values;
    }

    /** What {@code CONFIG SET} must be given, on a server where these names may have been changed before. */
    public static Map<String, String> toApply(Revision revision, Settings settings, List<String> changedBefore) {
        Map<String, String> atStart = atStart(revision, settings);
        Map<String, String> values = new TreeMap<>();
        // The start script goes by what is on the disk, and the two sizes follow maxmemory.
        Stream.of(
                        List.of("appendonly", "repl-backlog-size", BUFFERS),
                        changedBefore,
                        settings.values().keySet())
                .flatMap(Collection::stream)
                .filter(LiveSettings.defaults()::containsKey)
                .forEach(name -> values.put(
                        name,
                        atStart.getOrDefault(
                                name, requireNonNull(LiveSettings.defaults().get(name)))));
        return values;
    }

    private static Map<String, String> defaults(Revision revision, Settings settings) {
        Map<String, String> defaults = new TreeMap<>();
        defaults.put("cluster-node-timeout", "5000");
        // One shard's outage is not every shard's.
        defaults.put("cluster-require-full-coverage", "no");
        // Replicas come one at a time, so waiting for a second only adds five seconds to each.
        defaults.put("repl-diskless-sync-delay", "0");
        if (!revision.persistent()) {
            defaults.put("save", "");
            // Or a container that restarts would load the snapshot of its last full sync, however old.
            defaults.put("rdb-del-sync-files", "yes");
            // A blank replica has nothing to protect by saving the snapshot first, which takes up to a second longer.
            defaults.put("repl-diskless-load", "on-empty-db");
        }
        revision.memoryLimit()
                .ifPresent(limit -> defaults.put("maxmemory", String.valueOf(Settings.NONE.maxmemory(revision))));
        String buffers = requireNonNull(LiveSettings.defaults().get(BUFFERS));
        defaults.put(BUFFERS, buffers);
        memory(revision, settings).ifPresent(memory -> {
            defaults.put("repl-backlog-size", String.valueOf(Math.clamp(memory / 20, MIB, 1024 * MIB)));
            // It holds all that is written during a full sync. A soft limit would end a sync that is merely long.
            defaults.put(
                    BUFFERS,
                    buffers.replaceFirst("slave \\d+ \\d+ \\d+", "slave " + Math.max(memory / 4, 16 * MIB) + " 0 0"));
        });
        return defaults;
    }

    /** The memory that a server has: its limit, or else what its maxmemory implies. */
    private static OptionalLong memory(Revision revision, Settings settings) {
        long implied = (long) (settings.maxmemory(revision) / Settings.DATA_SHARE_OF_LIMIT);
        return revision.memoryLimit().isPresent() || implied == 0 ? revision.memoryLimit() : OptionalLong.of(implied);
    }
}
