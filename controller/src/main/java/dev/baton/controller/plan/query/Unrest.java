package dev.baton.controller.plan.query;

import dev.baton.controller.model.Snapshot;
import java.util.Optional;

/** Whether it is settled who owns each slot, as it must be before all shards do something together. */
public final class Unrest {
    private Unrest() {}

    public static Optional<String> of(Snapshot snapshot) {
        if (!snapshot.everySlotHasOnePrimary()) {
            return Optional.of("some slots have no primary");
        }
        if (snapshot.servers()
                .anyMatch(up -> up.transfers().isRunning() || up.transfers().hasMarks())) {
            return Optional.of("slots are moving");
        }
        return snapshot.primaries()
                .filter(primary -> HandOverAttempts.isUnderWay(snapshot, primary))
                .findFirst()
                .map(primary -> primary + " is handing over");
    }
}
