package dev.baton.controller.render.pod;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toMap;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.Map;
import java.util.stream.Stream;

/** The shell scripts that run in each pod. They are the resources beside this class. */
public final class Scripts {
    public static final Map<String, String> FILES = Stream.of(
                    "common.sh", "files.sh", "start.sh", "ready.sh", "stop.sh")
            .collect(toMap(name -> name, Scripts::script));

    private Scripts() {}

    private static String script(String name) {
        try (InputStream script = requireNonNull(Scripts.class.getResourceAsStream(name), name)) {
            return new String(script.readAllBytes(), UTF_8);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
