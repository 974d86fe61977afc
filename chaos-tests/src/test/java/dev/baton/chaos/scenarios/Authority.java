package dev.baton.chaos.scenarios;

import dev.baton.chaos.harness.TestCluster;
import java.io.IOException;
import java.io.StringWriter;
import java.io.UncheckedIOException;
import java.math.BigInteger;
import java.security.GeneralSecurityException;
import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.time.Instant;
import java.util.Date;
import java.util.Map;
import java.util.UUID;
import org.bouncycastle.asn1.ASN1Encodable;
import org.bouncycastle.asn1.ASN1ObjectIdentifier;
import org.bouncycastle.asn1.x500.X500Name;
import org.bouncycastle.asn1.x509.BasicConstraints;
import org.bouncycastle.asn1.x509.Extension;
import org.bouncycastle.asn1.x509.GeneralName;
import org.bouncycastle.asn1.x509.GeneralNames;
import org.bouncycastle.cert.X509v3CertificateBuilder;
import org.bouncycastle.cert.jcajce.JcaX509v3CertificateBuilder;
import org.bouncycastle.openssl.jcajce.JcaPEMWriter;
import org.bouncycastle.operator.OperatorCreationException;
import org.bouncycastle.operator.jcajce.JcaContentSignerBuilder;

/** A certificate authority that issues what cert-manager does by default: RSA keys in PKCS #1. */
final class Authority {
    record Issued(String certificate, String key) {}

    private final X500Name name = new X500Name("CN=" + UUID.randomUUID());
    private final KeyPair keys = newKeys();
    private final String certificate = sign(name, 1, keys, Extension.basicConstraints, new BasicConstraints(true));

    String certificate() {
        return certificate;
    }

    Issued issue(int serial, String dnsName) {
        KeyPair leaf = newKeys();
        GeneralNames names = new GeneralNames(new GeneralName(GeneralName.dNSName, dnsName));
        return new Issued(
                sign(new X500Name("CN=valkey"), serial, leaf, Extension.subjectAlternativeName, names),
                pem(leaf.getPrivate()));
    }

    @SuppressWarnings("JavaUtilDate") // The library takes no other.
    private String sign(
            X500Name subject, int serial, KeyPair owner, ASN1ObjectIdentifier extension, ASN1Encodable value) {
        Instant now = Instant.now();
        try {
            X509v3CertificateBuilder builder = new JcaX509v3CertificateBuilder(
                    name,
                    BigInteger.valueOf(serial),
                    Date.from(now.minusSeconds(3600)),
                    Date.from(now.plusSeconds(86_400)),
                    subject,
                    owner.getPublic());
            return pem(builder.addExtension(extension, true, value)
                    .build(new JcaContentSignerBuilder("SHA256withRSA").build(keys.getPrivate())));
        } catch (IOException | OperatorCreationException e) {
            throw new IllegalStateException(e);
        }
    }

    private static KeyPair newKeys() {
        try {
            KeyPairGenerator generator = KeyPairGenerator.getInstance("RSA");
            generator.initialize(2048);
            return generator.generateKeyPair();
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException(e);
        }
    }

    private static String pem(Object object) {
        StringWriter text = new StringWriter();
        try (JcaPEMWriter writer = new JcaPEMWriter(text)) {
            writer.writeObject(object);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return text.toString();
    }

    /** Puts a certificate for this name into the cluster's Secret {@code tls}. */
    void offer(TestCluster cluster, String dnsName) {
        Issued issued = issue(1, dnsName);
        cluster.putSecret(
                "tls", Map.of("tls.crt", issued.certificate(), "tls.key", issued.key(), "ca.crt", certificate));
    }
}
