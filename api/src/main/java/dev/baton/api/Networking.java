package dev.baton.api;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import io.fabric8.generator.annotation.Default;
import io.fabric8.generator.annotation.Pattern;
import io.fabric8.generator.annotation.Required;
import org.jspecify.annotations.Nullable;

/** How servers are reached. */
@JsonInclude(JsonInclude.Include.NON_NULL)
public record Networking(
        @JsonPropertyDescription(
                "TLS for clients, replication and the cluster bus. It cannot be turned on or off later.")
        @Nullable
        Tls tls) {

    /** TLS for clients, replication and the cluster bus. */
    public record Tls(
            @JsonPropertyDescription("The certificates.") @Required
            Certificates certificates) {}

    /** The certificates. */
    public record Certificates(
            @JsonPropertyDescription("The certificate that every server presents. It must cover *.<namespace>.svc.")
            @Required
            CertificateSecret server) {}

    /** A Secret as cert-manager writes it. */
    public record CertificateSecret(
            @JsonPropertyDescription("A Secret in the cluster's namespace.") @Required @Pattern("^[a-z0-9.-]{1,253}$")
            String secretName,

            @JsonPropertyDescription("Its key that holds the certificate and any intermediates.") @Default("tls.crt")
            String certificateKey,

            @JsonPropertyDescription("Its key that holds the private key.") @Default("tls.key")
            String privateKeyKey,

            @JsonPropertyDescription("Its key that holds the authorities to trust.") @Default("ca.crt")
            String caKey) {}
}
