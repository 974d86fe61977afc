package dev.baton.api;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import io.fabric8.generator.annotation.Default;
import io.fabric8.generator.annotation.Pattern;
import io.fabric8.generator.annotation.Required;
import io.fabric8.generator.annotation.Size;
import io.fabric8.kubernetes.api.model.networking.v1.NetworkPolicyPeer;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** How servers are reached. */
@JsonInclude(JsonInclude.Include.NON_NULL)
public record Networking(
        @JsonPropertyDescription("TLS for clients. Its certificate then serves between the servers too.") @Nullable
        Tls tls,

        @JsonPropertyDescription(
                "Whether the servers, and Baton, use TLS among themselves; the default is Required. Without tls, Baton makes the certificate.")
        @Nullable
        PeerTls peerTls,

        @JsonPropertyDescription(
                "NetworkPolicy peers that may reach the client ports. If there are any, Baton makes a NetworkPolicy.")
        @Size(max = 64)
        @Nullable
        List<NetworkPolicyPeer> allowFrom,

        @JsonPropertyDescription("An address outside Kubernetes for each member, and for the seed.") @Nullable
        External external) {

    public static final Networking DEFAULT = new Networking(null, null, null, null);

    /** Whether servers use TLS among themselves. */
    public enum PeerTls {
        @JsonProperty("Required")
        REQUIRED,
        @JsonProperty("Disabled")
        DISABLED
    }

    /** Whether clients may do without TLS. */
    public enum Plaintext {
        @JsonProperty("Allowed")
        ALLOWED,
        @JsonProperty("Refused")
        REFUSED
    }

    /** TLS for clients. */
    @JsonInclude(JsonInclude.Include.NON_NULL)
    public record Tls(
            @JsonPropertyDescription("The certificates.") @Required
            Certificates certificates,

            @JsonPropertyDescription(
                    "With Allowed, plain clients stay on port 6379, and TLS is on 6380. The default is Refused.")
            @Nullable
            Plaintext plaintext,

            @JsonPropertyDescription(
                    "The one name that the certificate must cover. Clients must then verify that name.")
            @Pattern("^[A-Za-z0-9]([-A-Za-z0-9.]{0,251}[A-Za-z0-9])?$")
            @Nullable
            String serverName,

            @JsonPropertyDescription("Certificates from clients.") @Nullable
            ClientAuth clientAuth) {

        public boolean refusesPlaintext() {
            return plaintext != Plaintext.ALLOWED;
        }
    }

    /** Certificates from clients. */
    public record ClientAuth(
            @JsonPropertyDescription(
                    "Whether a client that uses TLS must present a certificate from the servers' authority.")
            @Default("Disabled")
            Mode mode,

            @JsonPropertyDescription(
                    "The field of that certificate which names its user, who then needs no password. CN needs Valkey 9.0, and URI 9.1.")
            @Default("Disabled")
            CertificateUser certificateUser) {

        public static final ClientAuth NONE = new ClientAuth(Mode.DISABLED, CertificateUser.DISABLED);

        /** Whether clients are asked for a certificate. */
        public enum Mode {
            @JsonProperty("Required")
            REQUIRED,
            @JsonProperty("Optional")
            OPTIONAL,
            @JsonProperty("Disabled")
            DISABLED
        }

        /** Where a certificate names its user. */
        public enum CertificateUser {
            CN,
            URI,
            @JsonProperty("Disabled")
            DISABLED
        }
    }

    /** Addresses outside Kubernetes. */
    @JsonInclude(JsonInclude.Include.NON_NULL)
    public record External(
            @JsonPropertyDescription("The type of the Services. NodePort needs Valkey 9.") @Default("LoadBalancer")
            Type type,

            @JsonPropertyDescription(
                    "Annotations for those Services. In a value, {member} stands for the Service's name.")
            @Default("{}")
            Map<String, String> annotations,

            @JsonPropertyDescription("What servers announce in place of their addresses, such as {member}.example.com.")
            @Pattern("^([-A-Za-z0-9.]|\\{member\\})+$")
            @Size(max = 180)
            @Nullable
            String hostname) {

        public static final String MEMBER = "{member}";

        /** A type of Service. */
        public enum Type {
            @JsonProperty("LoadBalancer")
            LOAD_BALANCER,
            @JsonProperty("NodePort")
            NODE_PORT
        }

        public Optional<String> hostnameOf(String service) {
            return Optional.ofNullable(hostname)
                    .map(it -> it.replace(MEMBER, service).toLowerCase(Locale.ROOT));
        }
    }

    /** The certificates. */
    public record Certificates(
            @JsonPropertyDescription(
                    "The certificate that every server presents. It must cover serverName or, without that, *.<namespace>.svc.")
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
