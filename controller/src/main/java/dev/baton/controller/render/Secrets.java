package dev.baton.controller.render;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.baton.acl.Credentials;
import dev.baton.acl.Password;
import dev.baton.controller.kube.Metadata;
import dev.baton.controller.kube.SecretData;
import dev.baton.controller.model.ClusterId;
import dev.baton.controller.model.Ports;
import dev.baton.controller.model.network.Certificate;
import dev.baton.controller.model.network.Listeners;
import dev.baton.controller.model.network.Wire;
import io.fabric8.kubernetes.api.model.PersistentVolumeClaim;
import io.fabric8.kubernetes.api.model.Secret;
import io.fabric8.kubernetes.api.model.SecretBuilder;
import java.net.URLEncoder;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** The Secrets that hold a cluster's passwords. */
public final class Secrets {
    private Secrets() {}

    /**
     * Every password. No pod mounts it. Its copy of the default user's restores the app Secret if that is deleted.
     * Retained volumes own it too, so that a cluster which is created again on them has the same passwords.
     */
    public static Secret system(
            ClusterId cluster, Credentials credentials, Password app, List<PersistentVolumeClaim> volumes) {
        Map<String, String> data = new HashMap<>();
        data.put(SecretData.DEFAULT_USER, app.reveal());
        data.put(SecretData.PHASE, credentials.phase().name());
        if (!credentials.rotation().isEmpty()) {
            data.put(SecretData.ROTATION, credentials.rotation());
        }
        credentials.inUse().forEach((user, password) -> data.put(user.username(), password.reveal()));
        credentials
                .alsoAccepted()
                .forEach((user, password) -> data.put(user.username() + SecretData.ALSO_ACCEPTED, password.reveal()));
        Secret secret = secret(cluster, cluster.systemSecret(), data);
        volumes.stream()
                .filter(claim -> claim.getMetadata().getOwnerReferences().isEmpty() && !claim.isMarkedForDeletion())
                .forEach(secret::addOwnerReference);
        return secret;
    }

    /** What an application needs to connect. There is no password if the spec defines the default user itself. */
    static Secret app(ClusterId cluster, Optional<Password> generated, Wire wire) {
        Listeners listeners = wire.listeners();
        String host = cluster.host(cluster.service());
        boolean plain = listeners.clients().hasPlain();
        int port = plain ? Ports.CLIENTS : listeners.tlsPort();
        Map<String, String> data = new HashMap<>(Map.of("host", host, "port", String.valueOf(port)));
        if (listeners.clients().hasTls()) {
            data.put("tls-port", String.valueOf(listeners.tlsPort()));
            wire.certificate().ifPresent(it -> data.put(SecretData.AUTHORITIES, it.authorities()));
        }
        generated.ifPresent(password -> {
            String escaped = URLEncoder.encode(password.reveal(), UTF_8).replace("+", "%20");
            data.put("username", SecretData.DEFAULT_USER);
            data.put(SecretData.PASSWORD, password.reveal());
            String server = SecretData.DEFAULT_USER + ":" + escaped + "@" + host + ":";
            data.put("uri", (plain ? "redis://" : "rediss://") + server + port);
            if (listeners.clients().hasTls()) {
                data.put("tls-uri", "rediss://" + server + listeners.tlsPort());
            }
        });
        return secret(cluster, cluster.appSecret(), data);
    }

    /** The certificate that Baton has made. Deleting this Secret replaces it, and its authority. */
    static Secret peers(ClusterId cluster, Certificate certificate) {
        return secret(cluster, cluster.peersSecret(), files(certificate));
    }

    static Map<String, String> files(Certificate certificate) {
        return Map.of(
                SecretData.CHAIN,
                certificate.chain(),
                SecretData.KEY,
                certificate.key(),
                SecretData.AUTHORITIES,
                certificate.authorities());
    }

    static Secret secret(ClusterId cluster, String name, Map<String, String> data) {
        SecretBuilder secret =
                new SecretBuilder().withMetadata(Metadata.owned(cluster, name).build());
        data.forEach((key, value) -> secret.addToData(key, Base64.getEncoder().encodeToString(value.getBytes(UTF_8))));
        return secret.build();
    }
}
