package dev.baton.chaos.workload;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.cert.Certificate;
import java.security.cert.CertificateFactory;

/** Makes every client library in this process verify servers against the cluster's authorities. */
final class Trust {
    private Trust() {}

    static void only(String authorities) throws IOException {
        Path file = Files.createTempFile("trust", ".jks");
        try (OutputStream out = Files.newOutputStream(file)) {
            KeyStore store = KeyStore.getInstance("JKS");
            store.load(null, null);
            for (Certificate authority : CertificateFactory.getInstance("X.509")
                    .generateCertificates(new ByteArrayInputStream(authorities.getBytes(UTF_8)))) {
                store.setCertificateEntry("authority-" + store.size(), authority);
            }
            store.store(out, new char[0]);
        } catch (GeneralSecurityException e) {
            throw new IOException("VALKEY_CA is not a list of certificates", e);
        }
        System.setProperty("javax.net.ssl.trustStore", file.toString());
    }
}
