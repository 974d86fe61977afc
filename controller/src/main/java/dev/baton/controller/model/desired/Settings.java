package dev.baton.controller.model.desired;

import static java.util.stream.Collectors.joining;

import dev.baton.acl.Sha256;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.TreeMap;
import java.util.function.BiPredicate;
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

    /** The {@code maxmemory} of a server with these limits, in bytes; zero if it has none. */
    public long maxmemory(Limits limits) {
        return values.containsKey("maxmemory")
                ? ownMaxmemory().orElse(0)
                : (long) (limits.memory().orElse(0) * DATA_SHARE_OF_LIMIT);
    }

    // A value that is no size is for a server to reject.
    private OptionalLong ownMaxmemory() {
        Matcher parts = MEMORY.matcher(values.getOrDefault("maxmemory", ""));
        if (!parts.matches()) {
            return OptionalLong.empty();
        }
        double unit = parts.group(3) == null
                ? 1
                : Math.pow(
                        parts.group(4).isEmpty() ? 1000 : 1024,
                        "kmg".indexOf(parts.group(3).toLowerCase(Locale.ROOT)) + 1);
        return OptionalLong.of((long) (Long.parseLong(parts.group(1)) * unit));
    }

    /** Why a server with these limits would be killed before it reached its {@code maxmemory}, with the cure. */
    public Optional<String> whyMaxmemoryExceeds(Limits limits) {
        OptionalLong own = ownMaxmemory();
        if (own.isEmpty() || limits.memory().isEmpty()) {
            return Optional.empty();
        }
        long most = limits.mostData();
        return own.getAsLong() > 0 && own.getAsLong() <= most
                ? Optional.empty()
                : Optional.of(
                        "is %s, so a server would be killed at its memory limit of %d MiB: raise the limit, set at most %dmb, or remove it"
                                .formatted(
                                        values.get("maxmemory"), limits.memory().getAsLong() >> 20, most >> 20));
    }

    public boolean isOn(String name) {
        return "yes".equalsIgnoreCase(values.get(name));
    }

    public boolean evicts() {
        return !"noeviction".equalsIgnoreCase(values.getOrDefault("maxmemory-policy", "noeviction"));
    }

    public boolean takesSnapshots(Revision revision) {
        return values.containsKey("save") ? !values.get("save").isBlank() : revision.persistent();
    }

    /** How many replicas a primary must have, or it refuses writes. */
    public int minReplicas() {
        String given = values.getOrDefault("min-replicas-to-write", "");
        return !given.isEmpty() && given.matches("\\d{1,9}") && !"0".equals(values.get("min-replicas-max-lag"))
                ? Integer.parseInt(given)
                : 0;
    }

    /** These settings, with the others in place of any of the same name. */
    public Settings with(Settings others) {
        Map<String, String> both = new TreeMap<>(values);
        both.putAll(others.values);
        return new Settings(both);
    }

    public Settings only(BiPredicate<String, String> wanted) {
        Map<String, String> kept = new TreeMap<>(values);
        kept.entrySet().removeIf(entry -> !wanted.test(entry.getKey(), entry.getValue()));
        return new Settings(kept);
    }

    /** These settings, without those that the other no longer has. */
    public Settings stillIn(Settings other) {
        return only((name, value) -> other.values.containsKey(name));
    }
}
