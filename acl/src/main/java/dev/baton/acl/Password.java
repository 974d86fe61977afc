package dev.baton.acl;

import java.security.SecureRandom;
import java.util.HexFormat;

/** A password that does not print itself. */
public record Password(String reveal) {

    private static final SecureRandom RANDOM = new SecureRandom();

    /** 192 random bits, in characters that need no quoting in a URI, a config file or a shell. */
    public static Password generate() {
        byte[] bytes = new byte[24];
        RANDOM.nextBytes(bytes);
        return new Password(HexFormat.of().formatHex(bytes));
    }

    /** The ACL rule that accepts this password. It holds only a hash, so any text is safe in it. */
    public String rule() {
        return "#" + Sha256.hex(reveal);
    }

    @Override
    public String toString() {
        return "(hidden)";
    }
}
