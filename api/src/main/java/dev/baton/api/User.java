package dev.baton.api;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import io.fabric8.generator.annotation.Default;
import io.fabric8.generator.annotation.Pattern;
import io.fabric8.generator.annotation.Required;
import io.fabric8.generator.annotation.Size;
import io.fabric8.generator.annotation.ValidationRule;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A Valkey user. It starts with no permission, and the rules are applied in the order of the fields. */
@JsonInclude(JsonInclude.Include.NON_NULL)
@ValidationRule(
        value = "!self.name.startsWith('_')",
        fieldPath = ".name",
        message = "names that begin with _ are reserved for Baton's own users")
@ValidationRule(
        value = "!(self.nopass && self.resetpass)",
        message = "nopass lets anyone in and resetpass nobody: set only one")
public record User(
        @JsonPropertyDescription("The name. Defining default replaces the generated default user.")
        @Required
        @Pattern("^[!-~]+$")
        @Size(max = 128)
        String name,

        @JsonPropertyDescription("Whether it can sign in.") @Default("true")
        boolean enabled,

        @JsonPropertyDescription("Where its passwords are.") @Default("{}")
        PasswordSecret passwordSecret,

        @JsonPropertyDescription("Accept any password.") @Default("false")
        boolean nopass,

        @JsonPropertyDescription("Accept no password, so that nobody can sign in.") @Default("false")
        boolean resetpass,

        @JsonPropertyDescription("The commands that it may run.") @Default("{}")
        Commands commands,

        @JsonPropertyDescription("The keys that it may use.") @Default("{}")
        Keys keys,

        @JsonPropertyDescription("The Pub/Sub channels that it may use.") @Default("{}")
        Channels channels,

        @JsonPropertyDescription("Raw ACL rules, added last. They cannot hold a password.") @Size(max = 4096) @Nullable
        String permissions) {

    /** Where a user's passwords are. */
    @JsonInclude(JsonInclude.Include.NON_NULL)
    public record PasswordSecret(
            @JsonPropertyDescription("A Secret in the cluster's namespace; <cluster>-users if absent.")
            @Pattern("^[a-z0-9.-]{1,253}$")
            @Nullable
            String name,

            @JsonPropertyDescription("Its keys, each holding one password that is accepted; the user's name if empty.")
            @Default("[]")
            List<String> keys) {}

    /** Commands, subcommands such as client|setname, and categories such as @read. */
    public record Commands(
            @JsonPropertyDescription("Commands, subcommands such as client|setname, and categories such as @read.")
            @Default("[]")
            List<String> allow,

            @JsonPropertyDescription("Exceptions to allow.") @Default("[]")
            List<String> deny) {}

    /** Key patterns. */
    public record Keys(
            @JsonPropertyDescription("Patterns of keys that it may read and write.") @Default("[]")
            List<String> readWrite,

            @JsonPropertyDescription("Patterns of keys that it may only read.") @Default("[]")
            List<String> readOnly,

            @JsonPropertyDescription("Patterns of keys that it may only write.") @Default("[]")
            List<String> writeOnly) {}

    /** Channel patterns. */
    public record Channels(
            @JsonPropertyDescription("Patterns of channels.") @Default("[]")
            List<String> patterns) {}
}
