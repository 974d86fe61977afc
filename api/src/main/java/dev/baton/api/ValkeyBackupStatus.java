package dev.baton.api;

import com.fasterxml.jackson.annotation.JsonIgnoreProperties;
import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import io.fabric8.kubernetes.api.model.Condition;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** How far a backup has come. Unknown fields are ignored, since a newer operator may have written it. */
@JsonInclude(JsonInclude.Include.NON_EMPTY)
@JsonIgnoreProperties(ignoreUnknown = true)
public record ValkeyBackupStatus(
        @JsonPropertyDescription("The generation that this status describes; -1 until Baton has seen the resource.")
        long observedGeneration,

        @JsonPropertyDescription("Ready, Progressing and Stalled.")
        List<Condition> conditions,

        @JsonPropertyDescription("Only a Complete backup can be restored.")
        Phase phase,

        @JsonPropertyDescription("The store that it was sent to.") @Nullable
        S3 s3,

        @JsonPropertyDescription("Its folder in the bucket.") @Nullable
        String path,

        @JsonPropertyDescription("The instant that it shows.") @Nullable
        String time,

        @JsonPropertyDescription("The size of its files, rounded.") @Nullable
        String size,

        @JsonPropertyDescription("The size of its files.") @Nullable
        Long bytes,

        @JsonPropertyDescription("How many keys the cluster had.") @Nullable
        Long keys,

        @JsonPropertyDescription(
                "A failed backup may still have parts in the store. Baton keeps trying to remove them.")
        @JsonInclude(JsonInclude.Include.NON_DEFAULT)
        boolean leftovers) {

    public ValkeyBackupStatus {
        conditions = List.copyOf(Objects.requireNonNullElse(conditions, List.of()));
    }

    public Optional<Condition> condition(ConditionType type) {
        return conditions.stream()
                .filter(it -> type.text().equals(it.getType()))
                .findFirst();
    }

    /** The stages of a backup's life. */
    public enum Phase {
        @JsonProperty("Waiting")
        WAITING,
        @JsonProperty("Running")
        RUNNING,
        @JsonProperty("Complete")
        COMPLETE,
        @JsonProperty("Failed")
        FAILED,
        @JsonProperty("Pruning")
        PRUNING;

        public boolean isOpen() {
            return this == WAITING || this == RUNNING;
        }
    }
}
