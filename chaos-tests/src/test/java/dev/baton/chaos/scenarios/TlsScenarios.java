package dev.baton.chaos.scenarios;

import static dev.baton.chaos.harness.WorkloadPod.Clients.WITH_DEFAULT_CLIENTS;
import static dev.baton.chaos.scenarios.RollChecks.assertRefused;
import static org.assertj.core.api.Assertions.assertThat;

import dev.baton.chaos.harness.Member;
import dev.baton.chaos.harness.TestCluster;
import dev.baton.chaos.harness.Waiting;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** A cluster with TLS and the exporter, under clients that verify its certificate. */
@Order(1) // It is one long scenario, and started last it would keep the isolated classes waiting.
class TlsScenarios {
    @RegisterExtension
    static final Stage stage = new Stage();

    @Test
    void itScalesRollsAndRenewsItsCertificate() {
        stage.needsSandbox();
        Authority first = new Authority();
        Authority second = new Authority();
        String both = first.certificate() + second.certificate();
        TestCluster cluster = stage.unborn("c");
        String wildcard = "*." + cluster.namespace() + ".svc";
        cluster.create("""
                {shards: 1, replicas: 0, exporter: {enabled: true, image: 'redis-exporter:debian', args: [--namespace=valkey]},
                 networking: {tls: {certificates: {server: {secretName: tls, certificateKey: cert, privateKeyKey: key, caKey: ca}}}}}""");
        assertThat(cluster.awaitStalled("CertificateUnusable")).contains("Secret tls", "does not exist");
        offer(cluster, first.issue(0x11, wildcard), both);
        cluster.awaitReady();
        Run run = stage.underWrites(cluster, WITH_DEFAULT_CLIENTS);

        cluster.edit("{shards: 2, replicas: 1}");
        cluster.awaitReady();
        List<String> uids = cluster.members().stream().map(Member::uid).toList();
        assertThat(cluster.primary(0).call("CLUSTER", "SLOTS"))
                .contains(cluster.primary(1).pod() + wildcard.substring(1));
        assertScraped(cluster);

        offer(cluster, first.issue(0x22, "c-valkey" + wildcard.substring(1)), both);
        assertThat(cluster.awaitStalled("CertificateUnusable"))
                .contains(wildcard, "c-valkey-1-1" + wildcard.substring(1));
        assertThat(serials(cluster)).containsOnly("11");
        offer(cluster, second.issue(0x33, wildcard), both);
        Waiting.upTo(Duration.ofMinutes(2), "the new certificate to be served")
                .until(() -> serials(cluster).stream().allMatch("33"::equals));
        offer(cluster, second.issue(0x44, wildcard), second.certificate());
        Waiting.upTo(Duration.ofMinutes(2), "the old authority to be dropped")
                .until(() -> serials(cluster).stream().allMatch("44"::equals));
        cluster.edit("{systemPasswordsRotatedAt: now}");
        cluster.awaitReady();
        assertThat(cluster.members()).extracting(Member::uid).isEqualTo(uids);
        assertScraped(cluster);

        List<Member> primaries = List.of(cluster.primary(0), cluster.primary(1));
        cluster.edit("{replicas: 0, restartedAt: now}");
        cluster.awaitReady();
        assertThat(cluster.members()).as("the members that clients call").isEqualTo(primaries);
        assertThat(cluster.members()).extracting(Member::uid).doesNotContainAnyElementsOf(uids);
        assertRefused(() -> cluster.edit("{networking: null}"), "plaintext: Allowed");
        run.assertNothingLost();
        run.assertDefaultClientsSawNoError();
    }

    private static void offer(TestCluster cluster, Authority.Issued issued, String authorities) {
        cluster.putSecret("tls", Map.of("cert", issued.certificate(), "key", issued.key(), "ca", authorities));
    }

    private static List<String> serials(TestCluster cluster) {
        return cluster.members().stream()
                .map(member -> member.call("INFO", "tls").replaceFirst("(?s).*tls_server_cert_serial:(\\w+).*", "$1"))
                .toList();
    }

    private static void assertScraped(TestCluster cluster) {
        assertThat(cluster.members())
                .allSatisfy(member -> assertThat(cluster.client()
                                .raw("/api/v1/namespaces/%s/pods/%s:9121/proxy/metrics"
                                        .formatted(cluster.namespace(), member.pod())))
                        .contains("\nvalkey_up 1\n", "valkey_cluster_slots_ok 16384", "valkey_memory_used_bytes"));
    }
}
