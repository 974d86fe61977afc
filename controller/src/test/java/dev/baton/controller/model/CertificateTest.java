package dev.baton.controller.model;

import static org.assertj.core.api.Assertions.assertThat;

import dev.baton.controller.fixture.Authority;
import dev.baton.controller.model.network.Certificate;
import java.security.KeyPair;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import org.bouncycastle.asn1.x509.KeyPurposeId;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class CertificateTest {
    private static final List<String> NAMES = List.of("c-valkey.shop.svc", "c-valkey-0-0.shop.svc");
    private static final String WRONG_KEY = "has a private key that is encrypted, or is not the certificate's";

    private final Authority authority = new Authority();
    private final Certificate good = authority.issue();

    @ParameterizedTest
    @ValueSource(strings = {"RSA", "EC"})
    void aKeyMayBeInPkcs8OrInItsAlgorithmsOwnFormat(String algorithm) {
        KeyPair keys = Authority.keys(algorithm);
        Certificate pkcs8 = authority.issue(keys, Authority.WILDCARD);
        String traditional = Authority.traditional(keys);

        assertThat(pkcs8.key()).startsWith("-----BEGIN PRIVATE KEY");
        assertThat(problem(pkcs8)).isEmpty();
        assertThat(traditional).startsWith("-----BEGIN " + algorithm + " PRIVATE KEY");
        assertThat(problem(new Certificate(pkcs8.chain(), traditional, pkcs8.authorities())))
                .isEmpty();
    }

    @Test
    void anyOtherKeyIsRefusedAndNotQuoted() {
        for (String key : List.of(
                authority.issue().key(),
                Authority.traditional(Authority.keys("RSA")),
                good.key().replace("PRIVATE KEY", "ENCRYPTED PRIVATE KEY"),
                good.key().replaceFirst("\n.{8}", "\n"),
                good.key().replaceFirst("\n.", "\n!"),
                good.key().substring(0, 60),
                good.chain(),
                "text")) {
            assertThat(problem(new Certificate(good.chain(), key, good.authorities())))
                    .contains(WRONG_KEY);
        }
        assertThat(good.toString()).doesNotContain("PRIVATE KEY");
    }

    @ParameterizedTest
    @ValueSource(ints = {-2, 2})
    void itMustBeValidNow(int days) {
        assertThat(good.problem(NAMES, Instant.now().plus(Duration.ofDays(days)))
                        .orElseThrow())
                .contains(days < 0 ? "NotBefore" : "NotAfter");
    }

    @Test
    void oneOfItsAuthoritiesMustHaveSignedIt() {
        String other = new Authority().root();

        assertThat(problem(new Certificate(good.chain(), good.key(), other + authority.root())))
                .isEmpty();
        assertThat(problem(new Certificate(good.chain(), good.key(), other)).orElseThrow())
                .startsWith("cannot be verified");
        assertThat(problem(new Certificate(good.chain(), good.key(), "")))
                .contains("has no certificate, or no authority");
        assertThat(problem(new Certificate("text", good.key(), other))).isPresent();
    }

    @Test
    void anIntermediateMustBeInTheChain() {
        Certificate chained = new Authority(authority).issue();
        String leaf = chained.chain().substring(0, chained.chain().lastIndexOf("-----BEGIN"));

        assertThat(problem(chained)).isEmpty();
        assertThat(problem(new Certificate(chained.chain() + authority.root(), chained.key(), authority.root())))
                .isEmpty();
        assertThat(problem(new Certificate(leaf, chained.key(), authority.root()))
                        .orElseThrow())
                .startsWith("cannot be verified");
    }

    // A server trusts only a chain that ends at a root.
    @Test
    void anIntermediateAloneIsNoAuthority() {
        Certificate chained = new Authority(authority).issue();
        String intermediate = chained.chain().substring(chained.chain().lastIndexOf("-----BEGIN"));

        assertThat(problem(new Certificate(chained.chain(), chained.key(), intermediate))
                        .orElseThrow())
                .contains("root");
        assertThat(problem(new Certificate(chained.chain(), chained.key(), intermediate + authority.root())))
                .isEmpty();
    }

    @Test
    void theNamesThatItLacksAreListed() {
        assertThat(problem(authority.issue(Authority.keys("EC"), "C-Valkey.shop.svc")))
                .contains("needs the name *.shop.svc, as it lacks c-valkey-0-0.shop.svc");
        assertThat(problem(authority.issue(Authority.keys("EC"), "*.svc")))
                .contains("needs the name *.shop.svc, as it lacks c-valkey.shop.svc, c-valkey-0-0.shop.svc");
    }

    // A SelfSigned issuer signs with the certificate's own key and subject, and puts the result in ca.crt too.
    @Test
    void aSelfSignedOneNeedsACommonName() {
        assertThat(problem(Authority.selfSigned("")).orElseThrow()).contains("Give it a commonName");
        assertThat(problem(Authority.selfSigned("CN=valkey"))).isEmpty();
    }

    @Test
    void ifItListsUsagesItNeedsBoth() {
        KeyPair keys = Authority.keys("EC");

        assertThat(problem(authority.issue(
                        keys, Authority.WILDCARD, KeyPurposeId.id_kp_serverAuth, KeyPurposeId.id_kp_clientAuth)))
                .isEmpty();
        for (KeyPurposeId only : List.of(KeyPurposeId.id_kp_serverAuth, KeyPurposeId.id_kp_clientAuth)) {
            assertThat(problem(authority.issue(keys, Authority.WILDCARD, only)).orElseThrow())
                    .startsWith("needs both usages");
        }
    }

    private static Optional<String> problem(Certificate certificate) {
        return certificate.problem(NAMES, Instant.now());
    }
}
