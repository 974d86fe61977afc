package dev.baton.controller.observe;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.baton.acl.Credentials;
import dev.baton.controller.fixture.Authority;
import dev.baton.controller.fixture.Rendered;
import dev.baton.controller.fixture.Specs;
import dev.baton.controller.kube.LiveObjects;
import dev.baton.controller.kube.SecretData;
import dev.baton.controller.model.ClusterId;
import dev.baton.controller.model.network.Certificate;
import dev.baton.controller.model.network.Listeners;
import dev.baton.controller.model.network.Listeners.Clients;
import dev.baton.controller.model.network.Listeners.Peers;
import dev.baton.controller.model.network.Wire;
import io.fabric8.kubernetes.api.model.ConfigMap;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.PodBuilder;
import io.fabric8.kubernetes.api.model.Secret;
import io.fabric8.kubernetes.api.model.SecretBuilder;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.stream.Stream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;

/** Each test takes several passes. A pass starts from the objects that the one before has stored. */
class WireReaderTest {

    private static final String TLS = "tls: {certificates: {server: {secretName: tls, caKey: roots}}%s}";
    private static final String REFUSED = TLS.formatted("");
    private static final String ALLOWED = TLS.formatted(", plaintext: Allowed");
    private static final String DISABLED = "peerTls: Disabled";
    private static final ClusterId CLUSTER = Specs.CLUSTER;

    private final Map<String, Secret> secrets = new HashMap<>();
    private final List<ConfigMap> configMaps = new ArrayList<>();
    private final List<Pod> pods = new ArrayList<>();
    private final Authority authority = new Authority();
    private Instant now = Instant.now();
    private Wire given;
    private boolean hasServed = true;

    @Test
    void aNewClusterBeginsAsItsSpecSays() {
        for (var expected : Map.of(
                        "", Listeners.PLAIN.with(Peers.TLS), DISABLED, Listeners.PLAIN, REFUSED, Listeners.TLS_ONLY)
                .entrySet()) {
            secrets.clear();
            configMaps.clear();
            pods.clear();
            offer(authority.issue());

            assertThat(settle(expected.getKey())).isEmpty();
            assertThat(given.listeners()).isEqualTo(expected.getValue());
        }
    }

    @Test
    void aPlainClusterOfTheLastReleaseMovesToTls() {
        released(Map.of());

        assertThat(settle(""))
                .containsExactly("opening the TLS port", "moving the cluster bus to TLS", "moving replication to TLS");
    }

    @Test
    void aTlsClusterOfTheLastReleaseStaysAsItIs() {
        Certificate certificate = authority.issue();
        offer(certificate);
        released(Map.of(
                "tls.crt", certificate.chain(), "tls.key", certificate.key(), "ca.crt", certificate.authorities()));

        assertThat(settle(REFUSED)).isEmpty();
        assertThat(given).isEqualTo(new Wire(Listeners.TLS_ONLY, Optional.of(certificate)));
    }

    @Test
    void aClusterThatTlsKeepsFromFormingCanDoWithout() {
        hasServed = false;
        settle("");

        assertThat(settle(DISABLED)).isEmpty();
        assertThat(given).isEqualTo(Rendered.PLAIN);
    }

    @Test
    void aTlsClusterOfTheLastReleaseThatAwaitsItsCertificateDoesNotStartPlain() {
        store(CLUSTER.aclSecret(), Map.of());

        assertThat(pass(REFUSED).hasCertificate()).isFalse();
    }

    @Test
    void aCertificateThatIsLostWhileTlsGoesOffIsReplaced() {
        settle("");
        step(DISABLED);
        secrets.remove(CLUSTER.aclSecret());

        assertThat(pass(DISABLED).hasCertificate()).isTrue();
    }

    @Test
    void aDeletedAuthorityIsReplaced() {
        settle("");
        Certificate first = given.certificate().orElseThrow();
        secrets.remove(CLUSTER.peersSecret());

        assertThat(settle(""))
                .containsExactly("presenting a new authority's certificate", "dropping a former authority");
        assertThat(first.isVouchedFor(given.certificate().orElseThrow().authorities(), now))
                .isFalse();
    }

    @Test
    void theCertificateAlwaysHasAYearLeft() {
        settle("");
        for (int month = 0; month < 40; month++) {
            now = now.plus(Duration.ofDays(31));
            settle("");

            Certificate certificate = given.certificate().orElseThrow();
            assertThat(certificate.isVouchedFor(certificate.authorities(), now.plus(Duration.ofDays(364))))
                    .isTrue();
        }
    }

    @Test
    void aDeletedSecretTakesNoPortAway() {
        offer(authority.issue());
        settle(ALLOWED);
        settle(REFUSED);
        Wire before = given;
        secrets.remove(CLUSTER.aclSecret());

        assertThat(settle(REFUSED)).isEmpty();
        assertThat(given).isEqualTo(before);
        assertThat(given.listeners().clients()).isEqualTo(Clients.TLS_ON_6380);
    }

    @Test
    void aRenewalFromTheSameAuthorityTakesNoStep() {
        offer(authority.issue());
        settle(REFUSED);
        Certificate renewed = authority.issue();
        offer(renewed);

        assertThat(settle(REFUSED)).isEmpty();
        assertThat(given.certificate()).contains(renewed);
    }

    @Test
    void theLastGoodCertificateStays() {
        Certificate good = authority.issue();
        Certificate next = new Authority().issue();
        assertThat(pass(REFUSED).hasCertificate()).isFalse();
        offer(good);
        settle(REFUSED);

        offer(new Certificate(next.chain(), good.key(), next.authorities()));
        assertKeeps(good, "the certificate in Secret tls has a private key");
        offer(next.trusting(""));
        assertKeeps(good, "TLS needs key roots of Secret tls, which is missing or empty");

        offer(next);
        settle(REFUSED);
        assertThat(given.certificate()).contains(next);
    }

    @Test
    void aMissingCertificateLeavesAPlainClusterAsItIs() {
        settle("");
        Wire before = given;

        assertThat(settle(ALLOWED)).isEmpty();
        assertThat(given).isEqualTo(before);
    }

    @Test
    void withAServerNameTheCertificateNeedsNoOther() {
        offer(authority.issue(Authority.keys("EC"), "cache.example.com"));

        assertThat(pass(REFUSED).problem().orElseThrow()).contains("needs the name *.shop.svc");
        assertThat(pass(TLS.formatted(", serverName: other")).problem().orElseThrow())
                .contains("lacks the name other");
        WireReader.Result named = pass(TLS.formatted(", serverName: Cache.example.com"));
        assertThat(named.problem()).isEmpty();
        assertThat(named.tlsName()).isEqualTo("cache.example.com");
    }

    @Property(seed = "1", tries = 40)
    void anyEditsAtAnyMomentEndAsTheLastAsks(@ForAll Random random) {
        List<String> specs = List.of(
                "",
                DISABLED,
                ALLOWED,
                REFUSED,
                "external: {}",
                DISABLED + ", external: {}",
                TLS.formatted(", plaintext: Allowed, clientAuth: {mode: Required, certificateUser: CN}"));
        secrets.clear();
        configMaps.clear();
        pods.clear();
        offer(new Authority().issue());
        settle(specs.get(random.nextInt(specs.size())));
        for (int edit = 0; edit < 4; edit++) {
            String spec = specs.get(random.nextInt(specs.size()));
            random.ints(random.nextInt(6)).forEach(any -> step(spec));
        }
        settle("");

        assertThat(given)
                .isEqualTo(new Wire(
                        Listeners.PLAIN.with(Peers.TLS), SecretData.certificateIn(secrets.get(CLUSTER.peersSecret()))));
    }

    private void assertKeeps(Certificate good, String problem) {
        assertThat(pass(REFUSED).problem().orElseThrow()).startsWith(problem);
        assertThat(given.certificate()).contains(good);
    }

    /** The steps that it takes. Pods exist after the first pass. */
    private List<String> settle(String networking) {
        pass(networking);
        pods.clear();
        pods.add(Rendered.pod(Specs.of(""), CLUSTER.member(0, 0), "10.96.0.7", ""));
        List<String> steps = Stream.generate(() -> step(networking))
                .limit(20)
                .takeWhile(Optional::isPresent)
                .map(Optional::get)
                .toList();
        assertThat(steps).hasSizeLessThan(20);
        return steps;
    }

    private Optional<String> step(String networking) {
        Optional<Wire.Step> next = pass(networking).next();
        next.ifPresent(step -> give(step.result()));
        return next.map(step -> step.change().what());
    }

    private WireReader.Result pass(String networking) {
        LiveObjects live = new LiveObjects(
                pods, List.of(), List.of(), List.of(), List.copyOf(secrets.values()), configMaps, List.of(), List.of());
        WireReader.Result result = new WireReader(
                        CLUSTER,
                        Specs.of("networking: {" + networking + "}"),
                        live,
                        name -> Optional.ofNullable(secrets.get(name)),
                        hasServed,
                        now)
                .read(List.of("c-valkey", "c-valkey-0-0"));
        result.peers()
                .ifPresent(it -> store(
                        CLUSTER.peersSecret(),
                        Map.of("tls.crt", it.chain(), "tls.key", it.key(), "ca.crt", it.authorities())));
        give(result.wire());
        return result;
    }

    // Some servers have the one while others still have the other.
    private void give(Wire next) {
        if (given != null && hasServed && !pods.isEmpty()) {
            given.certificate()
                    .ifPresent(old -> next.certificate().ifPresent(fresh -> {
                        assertThat(old.isVouchedFor(fresh.authorities(), now)).isTrue();
                        assertThat(fresh.isVouchedFor(old.authorities(), now)).isTrue();
                    }));
            if (given.listeners().peers().callsWithTls()
                    != next.listeners().peers().callsWithTls()) {
                assertThat(List.of(given, next))
                        .allMatch(wire -> wire.listeners().peers().masks());
            }
        }
        given = next;
        configMaps.clear();
        for (HasMetadata object :
                Rendered.supporting(Specs.of(""), Rendered.podSecret(Credentials.generate(""), next))) {
            if (object instanceof Secret secret) {
                secrets.put(secret.getMetadata().getName(), secret);
            } else if (object instanceof ConfigMap map) {
                configMaps.add(map);
            }
        }
    }

    private void released(Map<String, String> mounted) {
        store(CLUSTER.aclSecret(), mounted);
        pods.add(new PodBuilder()
                .withNewMetadata()
                .withName("c-valkey-0-0")
                .endMetadata()
                .build());
    }

    private void offer(Certificate certificate) {
        store(
                "tls",
                Map.of(
                        "tls.crt",
                        certificate.chain(),
                        "tls.key",
                        certificate.key(),
                        "roots",
                        certificate.authorities()));
    }

    private void store(String name, Map<String, String> data) {
        SecretBuilder secret =
                new SecretBuilder().withNewMetadata().withName(name).endMetadata();
        data.forEach((key, text) -> secret.addToData(key, Base64.getEncoder().encodeToString(text.getBytes(UTF_8))));
        secrets.put(name, secret.build());
    }
}
