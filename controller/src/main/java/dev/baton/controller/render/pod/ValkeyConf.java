package dev.baton.controller.render.pod;

import static java.util.stream.Collectors.joining;

import dev.baton.controller.model.desired.Revision;
import dev.baton.controller.model.desired.ServerSettings;
import dev.baton.controller.model.desired.Settings;
import dev.baton.controller.spec.LiveSettings;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;

/** A revision's config files. The start script adds what depends on the pod: addresses, paths and the ACL. */
public final class ValkeyConf {
    private ValkeyConf() {}

    /** The settings that only a restart changes. */
    public static String of(Revision revision) {
        StringBuilder file = new StringBuilder(line("cluster-enabled", "yes") + line("protected-mode", "no"));
        // A member belongs to the shard in its name.
        file.append(line("cluster-allow-replica-migration", "no"));
        new TreeMap<>(revision.config())
                .forEach((name, values) -> values.forEach(value -> file.append(line(name, value))));
        return file.toString();
    }

    /** The settings that a running server can change. */
    public static String live(Revision revision, Settings settings) {
        return ServerSettings.of(revision, settings).values().entrySet().stream()
                .map(entry -> line(entry.getKey(), entry.getValue()))
                .collect(joining());
    }

    /** What {@code CONFIG SET} must be given for these settings, on a server where those names may have changed. */
    public static Map<String, String> toApply(Revision revision, Settings settings, List<String> changedBefore) {
        Map<String, String> values = new TreeMap<>(LiveSettings.defaults());
        revision.ioThreads().ifPresent(threads -> values.put("io-threads", threads));
        // The start script goes by what is on the disk.
        values.keySet().removeIf(name -> !changedBefore.contains(name) && !name.equals("appendonly"));
        values.putAll(settings.values());
        return values;
    }

    /** One quoted argument, so no text can become syntax. The server itself splits settings that take several words. */
    public static String line(String name, String value) {
        Stream<String> arguments =
                name.equals("loadmodule") ? Arrays.stream(value.strip().split(" +")) : Stream.of(value);
        return arguments.map(ValkeyConf::quote).collect(joining(" ", name + " ", "\n"));
    }

    private static String quote(String text) {
        String escaped = text.replace("\\", "\\\\").replace("\"", "\\\"");
        return escaped.chars()
                .mapToObj(c -> c < ' ' ? "\\x%02x".formatted(c) : String.valueOf((char) c))
                .collect(joining("", "\"", "\""));
    }
}
