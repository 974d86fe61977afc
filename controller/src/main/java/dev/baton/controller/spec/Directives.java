package dev.baton.controller.spec;

import io.fabric8.kubernetes.api.model.AnyType;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Reads {@code spec.config}. Whether a name or a value means anything is for the server to say. */
final class Directives {
    private static final Pattern NAME = Pattern.compile("[a-z0-9][a-z0-9._-]{0,127}");

    /** Settings that Baton's safety rests on, with the reason that a user is given. */
    private static final Map<Pattern, String> RESERVED = Map.of(
            Pattern.compile(
                    "(rdma-)?(port|bind)|bind-source-addr|protected-mode|tls-(port|cluster|replication|auth-clients.*|.*-file|.*-file-pass|ca-cert-dir)|cluster-port|(cluster|replica|slave)-announce-.*|cluster-preferred-endpoint-type"),
            "Baton decides how servers are reached",
            Pattern.compile("user|aclfile|requirepass|(primary|master)(auth|user)|rename-command"),
            "Baton manages users and passwords",
            Pattern.compile(
                    "(replica|slave)of|cluster-enabled|cluster-allow-replica-migration|cluster-(replica|slave)-validity-factor"),
            "Baton decides which server follows which",
            Pattern.compile("cluster-manual-failover-timeout"),
            "Baton sets it for each hand-over, so that no write is lost",
            Pattern.compile("(replica|slave)-priority"),
            "a cluster's elections ignore it, and Baton marks unfit replicas with it",
            Pattern.compile("dir|dbfilename|append(dir|file)name|cluster-config-file|include"),
            "Baton decides where files are",
            Pattern.compile("daemonize|supervised|pidfile|logfile"),
            "the server must run in the foreground and log to the pod");

    // A server refuses one setting under two names. Of each pair, Baton keeps the name that every version has.
    private static final Map<String, String> ALIASES = Map.of(
            "lua-time-limit", "busy-reply-threshold",
            "commandlog-execution-slower-than", "slowlog-log-slower-than",
            "commandlog-slow-execution-max-len", "slowlog-max-len");

    private Directives() {}

    static Map<String, List<String>> read(Map<String, AnyType> config) throws InvalidSpecException {
        Map<String, List<String>> directives = new TreeMap<>();
        for (var entry : new TreeMap<>(config).entrySet()) {
            String name = name(entry.getKey());
            Object value = entry.getValue() == null ? null : entry.getValue().getValue();
            if (directives.put(name, values(name, value)) != null) {
                throw new InvalidSpecException(
                        "config." + name, "is given twice, in different case or by an alias: keep one");
            }
        }
        return directives;
    }

    private static String name(String key) throws InvalidSpecException {
        String name = key.toLowerCase(Locale.ROOT);
        if (!NAME.matcher(name).matches()) {
            throw new InvalidSpecException(
                    "config",
                    "has the key \"" + key.replaceAll("\\p{Cntrl}", "?")
                            + "\": a setting's name is up to 128 letters, digits, dots, dashes and underscores");
        }
        for (var reserved : RESERVED.entrySet()) {
            if (reserved.getKey().matcher(name).matches()) {
                throw new InvalidSpecException(
                        "config." + name, "cannot be set, because " + reserved.getValue() + ": remove it");
            }
        }
        return canonical(name);
    }

    static String canonical(String key) {
        String name = key.toLowerCase(Locale.ROOT);
        return ALIASES.getOrDefault(
                name,
                name.contains(".") ? name : name.replace("slave", "replica").replace("ziplist", "listpack"));
    }

    private static List<String> values(String name, @Nullable Object value) throws InvalidSpecException {
        List<?> list = value instanceof List<?> given ? given : Collections.singletonList(value);
        if (list.isEmpty()) {
            throw new InvalidSpecException("config." + name, "is an empty list: remove it, or write \"\" for no value");
        }
        List<String> values = new ArrayList<>();
        for (Object item : list) {
            values.add(text(name, item));
        }
        return List.copyOf(values);
    }

    private static String text(String name, @Nullable Object value) throws InvalidSpecException {
        return switch (value) {
            // YAML reads a bare yes or no as a boolean.
            case Boolean flag -> flag ? "yes" : "no";
            case Number number ->
                new BigDecimal(number.toString()).stripTrailingZeros().toPlainString();
            case String text
            when text.chars().anyMatch(Character::isISOControl) ->
                throw new InvalidSpecException(
                        "config." + name,
                        "has a line break or another control character: use one line, or a list to repeat the setting");
            // People copy `save ""` from valkey.conf, quotes and all.
            case String text -> text.equals("\"\"") ? "" : text;
            case null, default ->
                throw new InvalidSpecException(
                        "config." + name, "must be a string, a number, a boolean, or a list of those");
        };
    }
}
