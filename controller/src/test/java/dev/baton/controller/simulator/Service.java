package dev.baton.controller.simulator;

import org.jspecify.annotations.Nullable;

/** A member's Service. */
final class Service extends Annotated {
    final String ip;

    @Nullable
    Pod endpoint;

    Service(String ip) {
        this.ip = ip;
    }
}
