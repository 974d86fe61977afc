package dev.baton.controller.spec;

import static java.util.Objects.requireNonNullElse;
import static java.util.function.Predicate.not;

import dev.baton.acl.UserLine;
import dev.baton.api.User;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Turns {@code spec.users} into ACL rules. Whether a command exists is for a server to say. */
public final class UserRules {
    private static final Pattern COMMAND = Pattern.compile("@?[\\w.|-]+");

    private UserRules() {}

    static void check(List<User> users) throws InvalidSpecException {
        Set<String> names = new HashSet<>();
        for (User user : users) {
            String field = "users[" + names.size() + "]";
            if (user.name().startsWith("_") || !UserLine.isWord(user.name()) || !names.add(user.name())) {
                throw new InvalidSpecException(field + ".name", "is taken or reserved: choose another");
            }
            if (!Stream.concat(user.commands().allow().stream(), user.commands().deny().stream())
                    .allMatch(COMMAND.asMatchPredicate())) {
                throw new InvalidSpecException(
                        field + ".commands", "must list names such as get, client|setname or @read, with no + or -");
            }
            if (raw(user).anyMatch(rule -> rule.startsWith(">") || rule.startsWith("<"))) {
                throw new InvalidSpecException(field + ".permissions", "holds a password: move it to passwordSecret");
            }
            if (!rules(user).stream().allMatch(UserLine::isWord)) {
                throw new InvalidSpecException(
                        field, "has a pattern with a space or a control character: use ? in its place");
            }
        }
    }

    /** The user's line, given the hash of each of its passwords. */
    public static UserLine line(User user, List<String> passwordHashes) {
        List<String> access = new ArrayList<>(List.of(user.enabled() ? "on" : "off"));
        if (user.nopass()) {
            access.add("nopass");
        }
        passwordHashes.stream().distinct().forEach(hash -> access.add("#" + hash));
        return new UserLine(user.name(), List.copyOf(access), rules(user));
    }

    /** Whether it is on and has no password, by its fields or by its raw rules. */
    static boolean admitsAnyone(User user) {
        return (user.enabled() || raw(user).anyMatch("on"::equalsIgnoreCase))
                && (user.nopass() || raw(user).anyMatch("nopass"::equalsIgnoreCase));
    }

    public static boolean needsPassword(User user) {
        return user.enabled() && !user.nopass() && !user.resetpass();
    }

    // Channels are reset because a setting decides what a new user starts with.
    private static List<String> rules(User user) {
        return Stream.of(
                        Stream.of("resetchannels"),
                        user.commands().allow().stream().map(command -> "+" + command),
                        user.commands().deny().stream().map(command -> "-" + command),
                        user.keys().readWrite().stream().map(pattern -> "~" + pattern),
                        user.keys().readOnly().stream().map(pattern -> "%R~" + pattern),
                        user.keys().writeOnly().stream().map(pattern -> "%W~" + pattern),
                        user.channels().patterns().stream().map(pattern -> "&" + pattern),
                        raw(user))
                .flatMap(rules -> rules)
                .toList();
    }

    private static Stream<String> raw(User user) {
        return Pattern.compile("\\s+")
                .splitAsStream(requireNonNullElse(user.permissions(), ""))
                .filter(not(String::isEmpty));
    }
}
