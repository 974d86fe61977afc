package dev.baton.controller.valkey;

import dev.baton.acl.Credentials;
import dev.baton.controller.model.network.Certificate;
import java.util.Optional;

/**
 * Where a server listens, and how to sign in.
 *
 * @param pod the pod's uid; a connection is never carried over to another pod that gets the same IP
 */
public record Endpoint(String pod, String ip, int port, Credentials credentials, Optional<Tls> tls) {

    /**
     * What a server's certificate is verified by.
     *
     * @param identity what to present, if servers ask for a certificate
     */
    public record Tls(String name, String authorities, Optional<Certificate> identity) {}
}
