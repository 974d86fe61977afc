package dev.baton.controller.simulator;

import dev.baton.controller.model.Arrival;
import dev.baton.controller.model.Tenure;
import java.time.Instant;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A member's Service. */
final class Service {
    final String ip;

    @Nullable
    Pod endpoint;

    Tenure tenure = Tenure.PERMANENT;
    Optional<Arrival> arrival = Optional.empty();
    Optional<Instant> retiredAt = Optional.empty();

    Service(String ip) {
        this.ip = ip;
    }
}
