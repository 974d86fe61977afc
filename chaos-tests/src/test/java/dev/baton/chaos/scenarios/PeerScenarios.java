package dev.baton.chaos.scenarios;

import static dev.baton.chaos.harness.WorkloadPod.Clients.WITH_DEFAULT_CLIENTS;
import static dev.baton.chaos.scenarios.RollChecks.assertLive;
import static dev.baton.chaos.scenarios.RollChecks.assertNoPodTouched;
import static dev.baton.chaos.scenarios.RollChecks.fullSyncs;
import static org.assertj.core.api.Assertions.assertThat;

import dev.baton.chaos.harness.Member;
import dev.baton.chaos.harness.TestCluster;
import dev.baton.chaos.harness.Waiting;
import io.fabric8.kubernetes.api.model.networking.v1.NetworkPolicy;
import java.time.Duration;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** TLS between the servers, and who may reach them. */
class PeerScenarios {

    private static final String SPEC = "{shards: 2, replicas: 1}";

    @RegisterExtension
    static final Stage stage = new Stage();

    @Test
    void aStrangerCannotJoin() {
        TestCluster cluster = stage.shared(SPEC);
        Member stranger = stage.fresh("{shards: 1, replicas: 0, networking: {peerTls: Disabled}}")
                .primary(0);
        Member member = cluster.primary(0);

        stranger.call("CLUSTER", "MEET", member.ip(), "6379", member.config("cluster-port"));

        assertThat(stranger.nodes()).contains("handshake");
        Waiting.upTo(Duration.ofSeconds(30), "the stranger to give up")
                .until(() -> stranger.knownIds().size() == 1);
        assertThat(member.knownIds()).hasSize(4).doesNotContain(stranger.id());
    }

    @Test
    void aDeletedAuthorityIsReplacedAndTlsGoesOffAndOnUnnoticed() {
        TestCluster cluster = stage.shared(SPEC);
        Run run = stage.underWrites(cluster, WITH_DEFAULT_CLIENTS);
        long syncs = fullSyncs(cluster);
        String first = cluster.secret("c-valkey-acl", "ca.crt");

        cluster.client()
                .secrets()
                .inNamespace(cluster.namespace())
                .withName("c-valkey-peers")
                .delete();
        run.awaitHealed();
        assertThat(cluster.secret("c-valkey-acl", "ca.crt"))
                .isEqualTo(cluster.secret("c-valkey-peers", "ca.crt"))
                .isNotEqualTo(first);

        cluster.edit("{networking: {peerTls: Disabled}}");
        cluster.awaitReady();
        assertLive(cluster, "tls-port", "0");

        cluster.edit("{networking: null}");
        cluster.awaitReady();
        assertThat(cluster.replica(0).info("master_port")).isEqualTo("6380");
        assertThat(fullSyncs(cluster)).isEqualTo(syncs);
        assertNoPodTouched(run.story());
        run.assertNothingLost();
        run.assertLedgerSawNoError();
        run.assertDefaultClientsSawNoError();
    }

    // The sandbox's network enforces no policy.
    @Test
    void allowFromKeepsAPolicyForAsLongAsItIsSet() {
        TestCluster cluster = stage.shared(SPEC);
        var policy = cluster.client()
                .resources(NetworkPolicy.class)
                .inNamespace(cluster.namespace())
                .withName("c-valkey-allow-from");

        cluster.edit("{networking: {allowFrom: [{podSelector: {matchLabels: {app: web}}}, {namespaceSelector: {}}]}}");
        cluster.awaitReady();

        var rules = policy.require().getSpec().getIngress();
        assertThat(rules.getFirst().getFrom().getFirst().getPodSelector().getMatchLabels())
                .isEqualTo(Map.of("app", "web"));
        assertThat(rules.get(1).getPorts())
                .extracting(port -> port.getPort().getIntVal().toString())
                .contains(cluster.primary(0).config("cluster-port"));
        var operator = rules.get(2).getFrom().getFirst();
        var pod = stage.operator().pods().getFirst().getMetadata();
        assertThat(pod.getLabels())
                .containsAllEntriesOf(operator.getPodSelector().getMatchLabels());
        assertThat(operator.getNamespaceSelector().getMatchLabels()).containsValue(pod.getNamespace());

        cluster.edit("{networking: null}");
        cluster.awaitReady();
        assertThat(policy.get()).isNull();
    }
}
