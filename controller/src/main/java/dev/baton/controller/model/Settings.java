package dev.baton.controller.model;

import static java.util.stream.Collectors.joining;

import dev.baton.acl.Sha256;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The part of {@code spec.config} that running servers can take up. */
public record Settings(Map<String, String> values) {

    public static final Settings NONE = new Settings(Map.of());

    /** The share of a memory limit that data may fill. The rest is for a full sync's copied pages and buffers. */
    public static final double DATA_SHARE_OF_LIMIT = 0.6;

    private static final Pattern MEMORY = Pattern.compile("(?i)(\\d{1,15})(b|([kmg])(b?))?");

    public String id() {
        return Sha256.hex(new TreeMap<>(values)
                        .entrySet().stream().map(Object::toString).collect(joining("\n")))
                .substring(0, 10);
    }

    /** The {@code maxmemory} of a server of this revision, in bytes; zero if it has none. */
    public long maxmemory(Revision revision) {
        String given = values.get("maxmemory");
        if (given == null) {
            return (long) (revision.memoryLimit().orElse(0) * DATA_SHARE_OF_LIMIT);
        }
        Matcher parts = MEMORY.matcher(given);
        if (!parts.matches()) {
            return 0;
        }
        double unit = parts.group(3) == null
                ? 1
                : Math.pow(
                        parts.group(4).isEmpty() ? 1000 : 1024,
                        "kmg".indexOf(parts.group(3).toLowerCase(Locale.ROOT)) + 1);
        return (long) (Long.parseLong(parts.group(1)) * unit);
    }

    /** These settings, without those that the other no longer has. */
    public Settings stillIn(Settings other) {
        Map<String, String> kept = new TreeMap<>(values);
        kept.keySet().retainAll(other.values.keySet());
        return new Settings(kept);
    }
}
