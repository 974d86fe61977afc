package dev.baton.controller.observe;

import static java.util.Objects.requireNonNullElse;

import dev.baton.acl.Password;
import dev.baton.acl.Sha256;
import dev.baton.acl.UserLine;
import dev.baton.api.User;
import dev.baton.api.ValkeyClusterSpec;
import dev.baton.controller.kube.SecretData;
import dev.baton.controller.model.ClusterId;
import dev.baton.controller.model.desired.Security;
import dev.baton.controller.spec.UserRules;
import io.fabric8.kubernetes.api.model.Secret;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * Works out what pods should be given from the spec and the Secrets that it names. Whatever is missing, unusable or
 * untried stays as pods last got it, user by user, so one mistake neither locks anyone out nor holds up the rest.
 */
final class SecurityReader {
    private final ClusterId cluster;
    private final ValkeyClusterSpec spec;
    private final Function<String, Optional<Secret>> source;
    private final Map<String, Optional<Secret>> fetched = new HashMap<>();
    private final Optional<Secret> lastGiven;

    private final List<UserLine> users = new ArrayList<>();
    private final List<UserLine> untried = new ArrayList<>();
    private final List<String> userProblems = new ArrayList<>();

    /** What pods should mount, and what stands between that and the spec. */
    record Result(List<UserLine> users, Security security) {

        /** For servers that outsiders can reach. The spec may have a password for a user whose former line has none. */
        List<UserLine> usersWithPasswords() {
            return users.stream()
                    .filter(user -> Stream.concat(user.access().stream(), user.rules().stream())
                            .noneMatch("nopass"::equalsIgnoreCase))
                    .toList();
        }
    }

    SecurityReader(
            ClusterId cluster,
            ValkeyClusterSpec spec,
            Function<String, Optional<Secret>> source,
            Optional<Secret> lastGiven) {
        this.cluster = cluster;
        this.spec = spec;
        this.source = source;
        this.lastGiven = lastGiven;
    }

    /** Reads it all, given the rules that a server has accepted . */
    Result read(Password appPassword, Set<String> triedRules, boolean rotating) {
        if (!spec.definesDefaultUser()) {
            users.add(UserLine.unrestricted(appPassword));
        }
        List<UserLine> last = lastGiven.map(SecretData::usersIn).orElse(List.of());
        for (User user : requireNonNullElse(spec.users(), List.<User>of())) {
            Optional<UserLine> former = last.stream()
                    .filter(line -> line.name().equals(user.name()))
                    .findFirst();
            readUser(user, former, triedRules).ifPresent(users::add);
        }
        return new Result(users, new Security(untried, userProblems, rotating));
    }

    private Optional<UserLine> readUser(User user, Optional<UserLine> former, Set<String> triedRules) {
        List<String> hashes = new ArrayList<>();
        if (UserRules.needsPassword(user)) {
            String name = requireNonNullElse(user.passwordSecret().name(), cluster.name() + "-users");
            List<String> keys = user.passwordSecret().keys();
            for (String key : keys.isEmpty() ? List.of(user.name()) : keys) {
                Optional<byte[]> password = secret(name).flatMap(secret -> SecretData.bytes(secret, key));
                password.ifPresentOrElse(
                        it -> hashes.add(Sha256.hex(it)),
                        () -> userProblems.add(
                                "user " + user.name() + " needs a password in " + lack(name, key, secret(name))));
            }
            // With some keys left, those are the passwords: taking one out of the Secret must revoke it.
            if (hashes.isEmpty()) {
                return former;
            }
        }
        UserLine wanted = UserRules.line(user, hashes);
        if (triedRules.contains(wanted.rulesId())
                || former.filter(line -> line.rules().equals(wanted.rules())).isPresent()) {
            return Optional.of(wanted);
        }
        untried.add(wanted);
        // The former rules may be far wider, so they get no new password. Switching the user off need not wait.
        return former.map(line -> user.enabled() ? line : new UserLine(line.name(), wanted.access(), line.rules()));
    }

    /** What is wrong with a key that has no value, and the cure. */
    static String lack(String name, String key, Optional<Secret> secret) {
        String remedy = secret.isPresent() ? "is missing or empty. Add it" : "does not exist. Create it";
        return "key " + key + " of Secret " + name + ", which " + remedy;
    }

    private Optional<Secret> secret(String name) {
        return fetched.computeIfAbsent(name, source);
    }
}
