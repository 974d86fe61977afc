package dev.baton.api;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import io.fabric8.generator.annotation.Default;
import io.fabric8.generator.annotation.Size;
import io.fabric8.kubernetes.api.model.ResourceRequirements;
import io.fabric8.kubernetes.api.model.SecurityContext;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The redis_exporter sidecar. */
@JsonInclude(JsonInclude.Include.NON_NULL)
public record Exporter(
        @JsonPropertyDescription("Whether each pod serves Prometheus metrics on port 9121.") @Default("false")
        boolean enabled,

        @JsonPropertyDescription("The redis_exporter image.")
        @Default("oliver006/redis_exporter:v1.99.0")
        @Size(min = 1, max = 512)
        String image,

        @JsonPropertyDescription("Further arguments for redis_exporter.") @Nullable
        List<String> args,

        @JsonPropertyDescription("CPU and memory for the sidecar.") @Nullable
        ResourceRequirements resources,

        @JsonPropertyDescription("Merged into the sidecar's security context.") @Nullable
        SecurityContext securityContext) {}
