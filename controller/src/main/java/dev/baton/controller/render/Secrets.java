package dev.baton.controller.render;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.toMap;

import dev.baton.acl.Credentials;
import dev.baton.acl.Password;
import dev.baton.acl.SystemUser;
import dev.baton.controller.model.ClusterId;
import io.fabric8.kubernetes.api.model.PersistentVolumeClaim;
import io.fabric8.kubernetes.api.model.Secret;
import io.fabric8.kubernetes.api.model.SecretBuilder;
import java.net.URLEncoder;
import java.util.Arrays;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** The Secrets that hold a cluster's passwords, and how to read those back. */
public final class Secrets {
    private static final String PASSWORD = "password";
    private static final String DEFAULT_USER = "default";
    private static final String ALSO_ACCEPTED = ".also";
    private static final String ROTATION = "rotation";
    private static final String PHASE = "rotation-phase";

    private Secrets() {}

    /** The stored passwords of the system users, with a new one wherever none is stored. */
    public static Credentials credentials(Optional<Secret> system, String requestedRotation) {
        if (system.isEmpty()) {
            return Credentials.generate(requestedRotation);
        }
        Credentials.Phase phase = Arrays.stream(Credentials.Phase.values())
                .filter(it -> text(system.get(), PHASE).equals(Optional.of(it.name())))
                .findFirst()
                .orElse(Credentials.Phase.SETTLED);
        return new Credentials(
                passwords(system.get(), ""),
                phase == Credentials.Phase.SETTLED ? Map.of() : passwords(system.get(), ALSO_ACCEPTED),
                text(system.get(), ROTATION).orElse(""),
                phase);
    }

    /** The generated default user's password. An edit to the app Secret wins. */
    public static Password appPassword(Optional<Secret> system, Optional<Secret> app) {
        return app.flatMap(it -> text(it, PASSWORD))
                .or(() -> system.flatMap(it -> text(it, DEFAULT_USER)))
                .map(Password::new)
                .orElseGet(Password::generate);
    }

    /**
     * Every password. No pod mounts it. Its copy of the default user's restores the app Secret if that is deleted. Retained
     * volumes own it too, so that a cluster which is created again on them has the same passwords.
     */
    public static Secret system(
            ClusterId cluster, Credentials credentials, Password app, List<PersistentVolumeClaim> volumes) {
        Map<String, String> data = new HashMap<>(
                Map.of(DEFAULT_USER, app.reveal(), PHASE, credentials.phase().name()));
        if (!credentials.rotation().isEmpty()) {
            data.put(ROTATION, credentials.rotation());
        }
        credentials.inUse().forEach((user, password) -> data.put(user.username(), password.reveal()));
        credentials
                .alsoAccepted()
                .forEach((user, password) -> data.put(user.username() + ALSO_ACCEPTED, password.reveal()));
        Secret secret = secret(cluster, cluster.systemSecret(), data);
        volumes.stream()
                .filter(claim -> claim.getMetadata().getOwnerReferences().isEmpty() && !claim.isMarkedForDeletion())
                .forEach(secret::addOwnerReference);
        return secret;
    }

    /** What an application needs to connect. There is no password if the spec defines the default user itself. */
    static Secret app(ClusterId cluster, Optional<Password> generated, boolean tls) {
        String host = cluster.host(cluster.service());
        Map<String, String> data = new HashMap<>(Map.of("host", host, "port", String.valueOf(Pods.PORT)));
        generated.ifPresent(password -> {
            String escaped = URLEncoder.encode(password.reveal(), UTF_8).replace("+", "%20");
            data.put("username", DEFAULT_USER);
            data.put(PASSWORD, password.reveal());
            data.put(
                    "uri",
                    "%s://%s:%s@%s:%d".formatted(tls ? "rediss" : "redis", DEFAULT_USER, escaped, host, Pods.PORT));
        });
        return secret(cluster, cluster.appSecret(), data);
    }

    static Secret secret(ClusterId cluster, String name, Map<String, String> data) {
        SecretBuilder secret =
                new SecretBuilder().withMetadata(Metadata.owned(cluster, name).build());
        data.forEach((key, value) -> secret.addToData(key, Base64.getEncoder().encodeToString(value.getBytes(UTF_8))));
        return secret.build();
    }

    /** A key's value, unless it is absent or empty. */
    public static Optional<byte[]> bytes(Secret secret, String key) {
        return Optional.ofNullable(secret.getData().get(key))
                .map(Base64.getDecoder()::decode)
                .filter(value -> value.length > 0);
    }

    public static Optional<String> text(Secret secret, String key) {
        return bytes(secret, key).map(value -> new String(value, UTF_8));
    }

    private static Map<SystemUser, Password> passwords(Secret system, String suffix) {
        return Credentials.passwordOwners().stream()
                .collect(toMap(
                        user -> user,
                        user -> text(system, user.username() + suffix)
                                .map(Password::new)
                                .orElseGet(Password::generate)));
    }
}
