package dev.baton.acl;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toMap;

import java.util.Arrays;
import java.util.List;
import java.util.Map;

/**
 * The passwords of one cluster's system users. A rotation takes three steps, and every server must have loaded each
 * before the next: accept the new passwords too, sign in with them, and stop accepting the old ones.
 *
 * @param inUse what each user signs in with
 * @param alsoAccepted during a rotation, first the coming passwords and then the former ones
 * @param rotation the request that was last taken up
 */
public record Credentials(
        Map<SystemUser, Password> inUse, Map<SystemUser, Password> alsoAccepted, String rotation, Phase phase) {

    /** How far a rotation has come. */
    public enum Phase {
        SETTLED,
        OFFERED,
        SWITCHED
    }

    public static Credentials generate(String rotation) {
        return new Credentials(newPasswords(), Map.of(), rotation, Phase.SETTLED);
    }

    public Password of(SystemUser user) {
        return requireNonNull(inUse.get(user.passwordOwner()));
    }

    /** The ACL rules that accept this user's passwords. */
    String rules(SystemUser user) {
        Password other = alsoAccepted.get(user.passwordOwner());
        return of(user).rule() + (other == null ? "" : " " + other.rule());
    }

    public boolean needsStep(String requested) {
        return phase != Phase.SETTLED || !rotation.equals(requested);
    }

    public Credentials step(String requested) {
        return switch (phase) {
            case SETTLED -> new Credentials(inUse, newPasswords(), requested, Phase.OFFERED);
            case OFFERED -> new Credentials(alsoAccepted, inUse, rotation, Phase.SWITCHED);
            case SWITCHED -> new Credentials(inUse, Map.of(), rotation, Phase.SETTLED);
        };
    }

    public static List<SystemUser> passwordOwners() {
        return Arrays.stream(SystemUser.values())
                .filter(user -> user.passwordOwner() == user)
                .toList();
    }

    private static Map<SystemUser, Password> newPasswords() {
        return passwordOwners().stream().collect(toMap(user -> user, user -> Password.generate()));
    }
}
