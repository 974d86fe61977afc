package dev.baton.acl;

import static java.util.stream.Collectors.joining;

import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * One of the cluster's own users, as a line of the ACL file.
 *
 * @param access whether it is on, and the hashes of its passwords; a server accepts whatever this holds
 * @param rules its permissions, which a server may reject
 */
public record UserLine(String name, List<String> access, List<String> rules) {

    private static final Pattern WORD = Pattern.compile("[^\\s\\p{Cntrl}]+");
    private static final Pattern ACCESS = Pattern.compile("on|off|nopass|resetpass|#\\p{XDigit}{64}");

    public UserLine {
        // The file has no quoting, so a space or a line break would begin another rule or another user.
        if (!Stream.of(List.of(name), access, rules).flatMap(List::stream).allMatch(UserLine::isWord)) {
            throw new IllegalArgumentException("an ACL word is empty, or holds a space or a control character");
        }
    }

    public static boolean isWord(String text) {
        return WORD.matcher(text).matches();
    }

    /** The generated {@code default} user. */
    public static UserLine unrestricted(Password password) {
        return new UserLine("default", List.of("on", password.rule()), List.of("~*", "&*", "+@all"));
    }

    /** Names the rules, for remembering that a server has accepted them. */
    public String rulesId() {
        return Sha256.hex(String.join(" ", rules)).substring(0, 10);
    }

    String text() {
        return Stream.of(List.of("user", name), access, rules)
                .flatMap(List::stream)
                .collect(joining(" ", "", "\n"));
    }

    static UserLine parse(String line) {
        List<String> words = List.of(line.split(" "));
        List<String> access =
                words.stream().skip(2).takeWhile(ACCESS.asMatchPredicate()).toList();
        return new UserLine(words.get(1), access, words.subList(2 + access.size(), words.size()));
    }
}
