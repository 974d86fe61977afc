package dev.baton.api;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import io.fabric8.generator.annotation.Default;
import io.fabric8.generator.annotation.Max;
import io.fabric8.generator.annotation.Min;
import io.fabric8.generator.annotation.Required;
import io.fabric8.generator.annotation.Size;
import io.fabric8.kubernetes.api.model.ResourceRequirements;
import org.jspecify.annotations.Nullable;

/** Where a cluster's backups go, and when they are taken. */
@JsonInclude(JsonInclude.Include.NON_NULL)
public record BackupPolicy(
        @JsonPropertyDescription("Where backups are stored.") @Required
        S3 s3,

        @JsonPropertyDescription(
                "When to take one, in cron's five fields, such as 0 3 * * *. Without it, only on request.")
        @Size(max = 128)
        @Nullable
        String schedule,

        @JsonPropertyDescription("The schedule's time zone, such as Europe/Berlin.") @Default("UTC") @Size(max = 64)
        String timeZone,

        @JsonPropertyDescription("How many complete scheduled backups to keep. Others are never removed.")
        @Default("7")
        @Min(1)
        @Max(1000)
        int keep,

        @JsonPropertyDescription(
                "CPU and memory for a backup's Job. By default it is limited to 256Mi, whatever the data.")
        @Nullable
        ResourceRequirements resources) {}
