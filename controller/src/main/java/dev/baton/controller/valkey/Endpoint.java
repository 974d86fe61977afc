package dev.baton.controller.valkey;

import dev.baton.acl.Credentials;
import java.util.Optional;

/**
 * Where a server listens, and how to sign in.
 *
 * @param pod the pod's uid; a connection is never carried over to another pod that gets the same IP
 */
public record Endpoint(String pod, String ip, int port, Credentials credentials, Optional<Tls> tls) {

    /** The name that the server's certificate must cover, and the authorities that may have signed it, as PEM. */
    public record Tls(String name, String authorities) {}
}
