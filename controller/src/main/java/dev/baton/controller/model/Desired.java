package dev.baton.controller.model;

import dev.baton.api.Persistence;
import dev.baton.api.Rollout;
import io.fabric8.kubernetes.api.model.Quantity;
import java.util.Map;
import java.util.Optional;

/** A spec that has passed validation. */
public record Desired(
        int shards,
        int replicas,
        Revision revision,
        Optional<Persistence> persistence,
        Rollout rollout,
        Settings settings,
        Map<String, String> podLabels) {

    public int membersPerShard() {
        return replicas + 1;
    }

    public boolean skips(Rollout.Check check) {
        return rollout.skipChecks().contains(check);
    }

    /** The size of each volume; zero without persistence. */
    public long volumeBytes() {
        return persistence
                .map(volumes ->
                        new Quantity(volumes.size()).getNumericalAmount().longValue())
                .orElse(0L);
    }

    public boolean deletesVolumes() {
        return persistence
                .filter(volumes -> volumes.reclaimPolicy() == Persistence.ReclaimPolicy.DELETE)
                .isPresent();
    }
}
