package dev.baton.api;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import io.fabric8.generator.annotation.Pattern;
import io.fabric8.generator.annotation.Required;
import io.fabric8.generator.annotation.Size;
import org.jspecify.annotations.Nullable;

/** A place in S3, or in a store that speaks its protocol. */
@JsonInclude(JsonInclude.Include.NON_NULL)
public record S3(
        @JsonPropertyDescription("The bucket's name, without s3:// or a folder. It must exist.")
        @Required
        @Pattern("^[A-Za-z0-9._-]{1,255}$")
        String bucket,

        @JsonPropertyDescription("A folder in the bucket that holds the backups.") @Size(max = 512) @Nullable
        String prefix,

        @JsonPropertyDescription("The URL of a store other than AWS, such as https://minio.example.com:9000.")
        @Size(max = 512)
        @Nullable
        String endpoint,

        @JsonPropertyDescription("The bucket's region; us-east-1 if absent.")
        @Pattern("^[A-Za-z0-9_-]{1,64}$")
        @Nullable
        String region,

        @JsonPropertyDescription(
                "A Secret with AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY. Without it, the identity of spec.serviceAccountName is used.")
        @Pattern("^[a-z0-9.-]{1,253}$")
        @Nullable
        String secretName) {}
