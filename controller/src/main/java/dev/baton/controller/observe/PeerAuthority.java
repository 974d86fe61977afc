package dev.baton.controller.observe;

import dev.baton.controller.model.ClusterId;
import dev.baton.controller.model.Timings;
import dev.baton.controller.model.network.Certificate;
import java.io.IOException;
import java.io.StringWriter;
import java.math.BigInteger;
import java.security.GeneralSecurityException;
import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.security.SecureRandom;
import java.security.cert.X509Certificate;
import java.time.Instant;
import java.util.Date;
import java.util.List;
import org.bouncycastle.asn1.x500.X500Name;
import org.bouncycastle.asn1.x509.BasicConstraints;
import org.bouncycastle.asn1.x509.Extension;
import org.bouncycastle.asn1.x509.GeneralName;
import org.bouncycastle.asn1.x509.GeneralNames;
import org.bouncycastle.asn1.x509.KeyUsage;
import org.bouncycastle.cert.X509v3CertificateBuilder;
import org.bouncycastle.cert.jcajce.JcaX509v3CertificateBuilder;
import org.bouncycastle.openssl.jcajce.JcaPEMWriter;
import org.bouncycastle.operator.ContentSigner;
import org.bouncycastle.operator.OperatorCreationException;
import org.bouncycastle.operator.jcajce.JcaContentSignerBuilder;
import org.bouncycastle.util.io.pem.PemObject;

/**
 * Makes the certificate that a cluster's servers know each other by. Its authority signs that one and no other, and the
 * authority's key is then forgotten. So a renewal is a new authority, and takes the same way as any other.
 */
public final class PeerAuthority {

    private static final SecureRandom RANDOM = new SecureRandom();

    private PeerAuthority() {}

    public static Certificate issue(ClusterId cluster, Instant now) {
        try {
            KeyPairGenerator generator = KeyPairGenerator.getInstance("EC");
            generator.initialize(256);
            KeyPair authority = generator.generateKeyPair();
            KeyPair servers = generator.generateKeyPair();
            ContentSigner signer = new JcaContentSignerBuilder("SHA256withECDSA").build(authority.getPrivate());
            // Servers find an authority by its name, and trust two while one replaces the other.
            X500Name name = new X500Name("CN=Baton peers " + serial().toString(16));
            var root = draft(name, name, authority, now)
                    .addExtension(Extension.basicConstraints, true, new BasicConstraints(0))
                    .addExtension(Extension.keyUsage, true, new KeyUsage(KeyUsage.keyCertSign));
            var names = new GeneralNames(new GeneralName(GeneralName.dNSName, cluster.host(cluster.service())));
            var leaf = draft(name, new X500Name("O=Baton peers"), servers, now)
                    .addExtension(Extension.subjectAlternativeName, false, names);
            return new Certificate(
                    pem(leaf.build(signer)),
                    pem(new PemObject("PRIVATE KEY", servers.getPrivate().getEncoded())),
                    pem(root.build(signer)));
        } catch (GeneralSecurityException | OperatorCreationException | IOException e) {
            throw new IllegalStateException("every JDK can sign with P-256", e);
        }
    }

    /** Whether a stored certificate is in its last year. This is asked on every pass, so it verifies no signature. */
    @SuppressWarnings("JavaUtilDate") // The JDK gives no other.
    static boolean isDue(Certificate stored, Instant now) {
        try {
            List<X509Certificate> chain = Certificate.parse(stored.chain());
            return chain.isEmpty()
                    || chain.getFirst().getNotAfter().toInstant().isBefore(now.plus(Timings.PEER_CERTIFICATE_RENEWAL));
        } catch (GeneralSecurityException garbled) {
            return true;
        }
    }

    @SuppressWarnings("JavaUtilDate") // The library takes no other.
    private static X509v3CertificateBuilder draft(X500Name issuer, X500Name subject, KeyPair owner, Instant now) {
        return new JcaX509v3CertificateBuilder(
                issuer,
                serial(),
                Date.from(now.minus(Timings.CLOCKS_DIFFER)),
                Date.from(now.plus(Timings.PEER_CERTIFICATE_LIFE)),
                subject,
                owner.getPublic());
    }

    private static BigInteger serial() {
        return new BigInteger(96, RANDOM).setBit(96);
    }

    private static String pem(Object object) throws IOException {
        StringWriter text = new StringWriter();
        try (JcaPEMWriter writer = new JcaPEMWriter(text)) {
            writer.writeObject(object);
        }
        return text.toString();
    }
}
