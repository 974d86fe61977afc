package dev.baton.controller.render.pod;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.baton.controller.model.Timings;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;

/** The shell scripts that run in each pod. They are the resources beside this class. */
public final class Scripts {
    private static final Map<String, Duration> TIMINGS = new TreeMap<>(Map.ofEntries(
            Map.entry("PROBE_PERIOD", Timings.PROBE_PERIOD),
            Map.entry("PROBE_RECONNECTS", Timings.PROBE_RECONNECTS),
            Map.entry("MAP_SETTLES", Timings.MAP_SETTLES),
            Map.entry("LEARNING_THE_MAP", Timings.LEARNING_THE_MAP),
            Map.entry("OPERATORS_TURN", Timings.OPERATORS_TURN),
            Map.entry("REPLICA_MAY_RETURN", Timings.REPLICA_MAY_RETURN),
            Map.entry("ERROR_MAY_PASS", Timings.ERROR_MAY_PASS),
            Map.entry("BEFORE_SAVING", Timings.BEFORE_SAVING),
            Map.entry("WITHDRAWAL", Timings.WITHDRAWAL),
            Map.entry("PRIMARY_PAUSES", Timings.PRIMARY_PAUSES),
            Map.entry("REPLICA_TRIES", Timings.REPLICA_TRIES),
            Map.entry("CLIENTS_QUIET", Timings.CLIENTS_QUIET)));

    public static final Map<String, String> FILES = files();

    private Scripts() {}

    private static Map<String, String> files() {
        Map<String, String> files = new HashMap<>();
        Stream.of("common.sh", "files.sh", "start.sh", "ready.sh", "stop.sh")
                .forEach(name -> files.put(name, script(name)));
        files.put(
                "timings.sh",
                TIMINGS.entrySet().stream()
                        .map(timing -> timing.getKey() + "=" + timing.getValue().toMillis() / 10 + "\n")
                        .collect(joining()));
        return Map.copyOf(files);
    }

    private static String script(String name) {
        try (InputStream script = requireNonNull(Scripts.class.getResourceAsStream(name), name)) {
            return new String(script.readAllBytes(), UTF_8);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
