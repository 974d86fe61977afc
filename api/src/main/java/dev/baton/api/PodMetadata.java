package dev.baton.api;

import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import io.fabric8.generator.annotation.Default;
import java.util.Map;

/** Labels and annotations for the pods. */
public record PodMetadata(
        @JsonPropertyDescription("Labels. They change with no restart.") @Default("{}")
        Map<String, String> labels,

        @JsonPropertyDescription("Annotations. A change rolls the pods, since webhooks read them only at creation.")
        @Default("{}")
        Map<String, String> annotations) {}
