package dev.baton.chaos.scenarios;

import static dev.baton.chaos.harness.WorkloadPod.Clients.WITH_DEFAULT_CLIENTS;
import static dev.baton.chaos.scenarios.RollChecks.assertLive;
import static dev.baton.chaos.scenarios.RollChecks.assertNoPodTouched;
import static dev.baton.chaos.scenarios.RollChecks.assertRefused;
import static org.assertj.core.api.Assertions.assertThat;

import dev.baton.chaos.harness.TestCluster;
import dev.baton.chaos.harness.WorkloadPod;
import java.util.Map;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** TLS for clients is turned on, and off again, in a running cluster. */
@Order(1) // It is one long scenario.
class ClientTlsScenarios {

    private static final String TLS = "{networking: {tls: {certificates: {server: {secretName: tls}}%s}}}";

    @RegisterExtension
    static final Stage stage = new Stage();

    @Test
    void clientsMoveToTlsAndBack() {
        TestCluster cluster = stage.fresh("{shards: 2, replicas: 1}");
        Authority authority = new Authority();
        authority.offer(cluster, "*." + cluster.namespace() + ".svc");
        Run plain = stage.underWrites(cluster, WITH_DEFAULT_CLIENTS);
        assertRefused(() -> cluster.edit(TLS.formatted("")), "plaintext: Allowed");

        cluster.edit(TLS.formatted(", plaintext: Allowed"));
        cluster.awaitReady();
        assertThat(cluster.secret("c-valkey-app", "ca.crt")).isEqualTo(authority.certificate());
        Run secured = stage.underWrites(
                cluster,
                WorkloadPod.Clients.LEDGER_ONLY,
                Map.of("VALKEY_PORT", cluster.secret("c-valkey-app", "tls-port")));
        assertNoPodTouched(plain.story());
        plain.assertNothingLost();
        plain.assertDefaultClientsSawNoError();

        cluster.edit(TLS.formatted(", plaintext: Refused"));
        cluster.awaitReady();
        assertLive(cluster, "port", "0");
        assertThat(cluster.secret("c-valkey-app", "uri"))
                .startsWith("rediss://")
                .endsWith(":6380");

        cluster.edit(TLS.formatted(", plaintext: Allowed"));
        cluster.awaitReady();
        secured.assertNothingLost();

        Run back = stage.underWrites(cluster, WorkloadPod.Clients.LEDGER_ONLY, Map.of("VALKEY_CA", ""));
        cluster.edit("{networking: null}");
        cluster.awaitReady();
        assertThat(cluster.secret("c-valkey-acl", "tls.crt")).isEqualTo(cluster.secret("c-valkey-peers", "tls.crt"));
        assertLive(cluster, "cluster-preferred-endpoint-type", "ip");
        back.assertNothingLost();
        back.assertLedgerSawNoError();
    }

    @Test
    void aClusterThatAsksForCertificatesRollsAndOpensItsPlainPort() {
        TestCluster cluster = stage.unborn("c");
        new Authority().offer(cluster, "cache.example.com");
        cluster.create(TLS.formatted(", serverName: cache.example.com, clientAuth: {mode: Required}")
                .replaceFirst("\\{", "{shards: 1, replicas: 1, "));
        cluster.awaitReady();
        assertLive(cluster, "tls-auth-clients", "yes");
        Keys.FEW.write(cluster);

        cluster.edit(TLS.formatted(", plaintext: Allowed"));
        cluster.awaitReady();

        assertLive(cluster, "port", "6379");
        assertThat(cluster.replica(0).info("master_port")).isEqualTo("6380");
        Keys.FEW.assertKept(cluster);
    }
}
