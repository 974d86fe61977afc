package dev.baton.api;

import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import io.fabric8.generator.annotation.Default;

/** The PodDisruptionBudgets. */
public record DisruptionBudget(
        @JsonPropertyDescription("Shard keeps one budget per shard. Cluster is read as Shard.") @Default("Shard")
        Mode mode) {

    /** Whether there are budgets. */
    public enum Mode {
        @JsonProperty("Shard")
        SHARD,
        @JsonProperty("Cluster")
        CLUSTER,
        @JsonProperty("Disabled")
        DISABLED
    }
}
