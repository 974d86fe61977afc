package dev.baton.controller.spec;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toUnmodifiableMap;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Map;
import java.util.Properties;

/** The settings that Baton applies to running servers. Any other needs a restart, and so does {@code io-threads}. */
public final class LiveSettings {
    private static final Map<String, String> DEFAULTS = load();

    private LiveSettings() {}

    /** Valkey's own default for each. */
    public static Map<String, String> defaults() {
        return DEFAULTS;
    }

    /** Whether this key of {@code spec.config}, in any case and under any alias, is applied live. */
    public static boolean isLive(String key) {
        return DEFAULTS.containsKey(Directives.canonical(key));
    }

    /** The one value that has the effect of these lines in a config file. */
    static String oneValue(String name, List<String> lines) {
        return switch (name) {
            // An empty line forgets the save points before it.
            case "save" -> String.join(" ", lines.subList(lines.lastIndexOf("") + 1, lines.size()));
            case "client-output-buffer-limit" -> String.join(" ", lines);
            default -> lines.getLast();
        };
    }

    private static Map<String, String> load() {
        try (InputStream file = requireNonNull(LiveSettings.class.getResourceAsStream("live-settings.properties"))) {
            Properties settings = new Properties();
            settings.load(file);
            return settings.stringPropertyNames().stream()
                    .collect(toUnmodifiableMap(name -> name, settings::getProperty));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
