package dev.baton.controller.valkey;

import static java.util.Objects.requireNonNull;

import dev.baton.controller.model.Redaction;
import dev.baton.controller.model.server.Server;

/** A server gave an error, or no answer. The message is the server's own, if there was one. */
public final class ValkeyException extends Exception {
    private final Server.Silence kind;
    private final String pod;

    ValkeyException(Endpoint from, Server.Silence kind, String message) {
        super(Redaction.of(message));
        this.pod = from.pod();
        this.kind = kind;
    }

    public Server.Silence kind() {
        return kind;
    }

    /** The uid of the server's pod. One action can speak to several. */
    public String pod() {
        return pod;
    }

    public String reply() {
        return requireNonNull(getMessage());
    }
}
