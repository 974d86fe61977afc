package dev.baton.controller.simulator;

import java.time.Instant;
import java.util.Optional;

/** A member's volume claim. Any machine can mount it. */
final class Volume {
    final Directory directory = new Directory();
    long requested;
    long capacity;
    boolean bound;
    Optional<Instant> retiredAt = Optional.empty();
    boolean owned;
    boolean terminating;
}
