package dev.baton.controller.valkey;

import dev.baton.controller.model.network.Certificate;
import java.io.IOException;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.cert.X509Certificate;
import java.util.Optional;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.TrustManagerFactory;

/** Turns certificates in PEM into what the JDK's TLS trusts and presents. */
public final class Authorities {

    private Authorities() {}

    public static TrustManagerFactory trusting(String pem) throws IOException {
        try {
            KeyStore store = emptyStore();
            for (X509Certificate authority : Certificate.parse(pem)) {
                store.setCertificateEntry("authority-" + store.size(), authority);
            }
            TrustManagerFactory trust = TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
            trust.init(store);
            return trust;
        } catch (GeneralSecurityException e) {
            throw new IOException("ca.crt holds no certificate in PEM: " + e.getMessage(), e);
        }
    }

    static KeyManagerFactory presenting(Optional<Certificate> identity) throws IOException {
        try {
            KeyStore store = emptyStore();
            if (identity.isPresent()) {
                X509Certificate[] chain =
                        Certificate.parse(identity.get().chain()).toArray(X509Certificate[]::new);
                store.setKeyEntry(
                        "own", identity.get().privateKey(chain[0].getPublicKey().getAlgorithm()), new char[0], chain);
            }
            KeyManagerFactory keys = KeyManagerFactory.getInstance(KeyManagerFactory.getDefaultAlgorithm());
            keys.init(store, new char[0]);
            return keys;
        } catch (GeneralSecurityException e) {
            throw new IOException("the certificate to present cannot be read", e);
        }
    }

    private static KeyStore emptyStore() throws GeneralSecurityException, IOException {
        KeyStore store = KeyStore.getInstance(KeyStore.getDefaultType());
        store.load(null, null);
        return store;
    }
}
