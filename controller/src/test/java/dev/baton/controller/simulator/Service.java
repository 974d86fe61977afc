package dev.baton.controller.simulator;

import dev.baton.controller.model.member.Membership;
import dev.baton.controller.model.member.PendingStart;
import java.time.Instant;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A member's Service. */
final class Service {
    final String ip;

    @Nullable
    Pod endpoint;

    Membership membership = Membership.REGULAR;
    Optional<PendingStart> pendingStart = Optional.empty();
    Optional<Instant> retiredAt = Optional.empty();

    Service(String ip) {
        this.ip = ip;
    }
}
