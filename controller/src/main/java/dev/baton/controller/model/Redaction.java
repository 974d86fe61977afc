package dev.baton.controller.model;

import java.util.regex.Pattern;

/** Takes passwords out of what a server or a container has said, before it can reach status, an event or a log. */
public final class Redaction {
    // Whatever follows a directive or a command that takes a password, an ACL rule that holds one, and anything that
    // looks like one of Baton's or like a hash. A node id is shorter.
    private static final Pattern SECRET =
            Pattern.compile("(?im)(?<=\\b(?:primaryauth|masterauth|requirepass|auth2|key-file-pass)['\"]?[ =]).+$"
                    + "|(?<=with args beginning with: ).+$"
                    + "|(?<=[ '\"][><])[^\\s<>]+"
                    + "|(?<=://)[^/\\s]*:[^/\\s]*(?=@)"
                    + "|(?<!sha256:|\\p{XDigit})\\p{XDigit}{41,}");

    private Redaction() {}

    public static String of(String text) {
        return SECRET.matcher(text).replaceAll("(hidden)");
    }
}
