package dev.baton.api;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import io.fabric8.generator.annotation.Default;
import io.fabric8.generator.annotation.Pattern;
import io.fabric8.generator.annotation.Size;
import io.fabric8.kubernetes.api.model.Affinity;
import io.fabric8.kubernetes.api.model.Toleration;
import io.fabric8.kubernetes.api.model.TopologySpreadConstraint;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Where pods run. */
@JsonInclude(JsonInclude.Include.NON_NULL)
public record Scheduling(
        @JsonPropertyDescription("Labels that a node must have.") @Nullable
        Map<String, String> nodeSelector,

        @JsonPropertyDescription("Taints that the pods put up with, as in a Pod.") @Nullable
        List<Toleration> tolerations,

        @JsonPropertyDescription("Affinity, as in a Pod. Baton adds its own rules to it.") @Nullable
        Affinity affinity,

        @JsonPropertyDescription("Spread constraints, as in a Pod. Baton adds its own to them.") @Nullable
        List<TopologySpreadConstraint> topologySpreadConstraints,

        @JsonPropertyDescription("The pods' PriorityClass.") @Nullable @Pattern("^[a-z0-9.-]{1,253}$")
        String priorityClassName,

        @JsonPropertyDescription("Placement across nodes.") @Default("{}")
        Node node,

        @JsonPropertyDescription("Placement across zones.") @Default("{}")
        Zone zone) {

    public static final Scheduling DEFAULT =
            new Scheduling(null, null, null, null, null, new Node(Spread.DEFAULT), new Zone(Spread.DEFAULT, null));

    /** Placement across nodes. */
    public record Node(
            @JsonPropertyDescription("What to keep on different nodes.") @Default("{}")
            Spread spread) {}

    /** Placement across zones. */
    @JsonInclude(JsonInclude.Include.NON_NULL)
    public record Zone(
            @JsonPropertyDescription("What to keep in different zones.") @Default("{}")
            Spread spread,

            @JsonPropertyDescription("A fixed zone for each pod. It replaces spread.") @Nullable
            Pinning pinning) {}

    /** A fixed zone for each pod. */
    public record Pinning(
            @JsonPropertyDescription("A pod runs in the zone at (shard + index) modulo the length of this list.")
            @Default("[]")
            @Size(max = 32)
            List<String> zones) {}

    /** What to keep apart. */
    public record Spread(
            @JsonPropertyDescription("The members of one shard.") @Default("{}")
            Rule shard,

            @JsonPropertyDescription("The pods of index 0, which begin as their shards' primaries.") @Default("{}")
            OptionalRule primaries,

            @JsonPropertyDescription("All the cluster's pods.") @Default("{}")
            OptionalRule pods) {

        public static final Spread DEFAULT =
                new Spread(new Rule(Mode.PREFERRED), new OptionalRule(Mode.DISABLED), new OptionalRule(Mode.DISABLED));
    }

    /** A rule that is preferred unless set otherwise. */
    public record Rule(
            @JsonPropertyDescription("Required leaves a pod pending rather than break the rule.") @Default("Preferred")
            Mode mode) {}

    /** A rule that is off unless set otherwise. */
    public record OptionalRule(
            @JsonPropertyDescription("Required leaves a pod pending rather than break the rule.") @Default("Disabled")
            Mode mode) {}

    /** How firmly a rule holds. */
    public enum Mode {
        @JsonProperty("Required")
        REQUIRED,
        @JsonProperty("Preferred")
        PREFERRED,
        @JsonProperty("Disabled")
        DISABLED
    }
}
