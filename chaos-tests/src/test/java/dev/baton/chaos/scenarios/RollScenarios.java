package dev.baton.chaos.scenarios;

import static dev.baton.chaos.harness.WorkloadPod.Clients.WITH_DEFAULT_CLIENTS;
import static dev.baton.chaos.scenarios.RollChecks.assertLive;
import static dev.baton.chaos.scenarios.RollChecks.assertReplicasWentFirst;
import static dev.baton.chaos.scenarios.RollChecks.assertRolledSafely;
import static org.assertj.core.api.Assertions.assertThat;

import dev.baton.chaos.harness.Member;
import dev.baton.chaos.harness.TestCluster;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Rolls of clusters that keep their data in memory alone. */
class RollScenarios {

    @RegisterExtension
    static final Stage stage = new Stage();

    @Test
    void withoutReplicas() {
        TestCluster cluster = stage.fresh("{shards: 3, replicas: 0}");
        Run run = stage.underWrites(cluster, WITH_DEFAULT_CLIENTS);

        cluster.edit("{config: {tcp-backlog: 512}}");
        cluster.awaitReady();

        run.assertNothingLost();
        run.assertDefaultClientsSawNoError();
        assertRolledSafely(run);
        assertLive(cluster, "tcp-backlog", "512");
        assertThat(run.awaitEvents("Retiring", 3)).hasSize(3);
        assertThat(cluster.members())
                .extracting(Member::pod)
                .containsExactly("c-valkey-0-0", "c-valkey-1-0", "c-valkey-2-0");
        assertThat(podsBehind(cluster, "c-valkey-2-1")).containsExactly("c-valkey-2-0");

        cluster.edit("{shards: 2}");
        cluster.awaitReady();

        assertThat(podsBehind(cluster, "c-valkey-2-1")).containsExactlyInAnyOrder("c-valkey-0-0", "c-valkey-1-0");

        cluster.edit("{shards: 3}");
        cluster.awaitReady();

        assertThat(cluster.primary(2).pod())
                .as("a retired address is not used again")
                .isEqualTo("c-valkey-2-2");
    }

    @Test
    @Tag("core")
    void oneShardFromOneVersionToTheNext() {
        TestCluster cluster = stage.fresh("{shards: 1, replicas: 2, image: 'valkey/valkey:9.0.3'}");
        assertThat(cluster.primary(0).info("valkey_version")).isEqualTo("9.0.3");
        Run run = stage.underWrites(cluster);

        cluster.edit("{image: 'valkey/valkey:9.1.0'}");
        cluster.awaitReady();

        run.assertNothingLost();
        assertRolledSafely(run);
        assertReplicasWentFirst(run.story());
        RollChecks.assertKeptTheirPods(run);
        assertThat(cluster.members())
                .extracting(member -> member.info("valkey_version"))
                .containsOnly("9.1.0");
    }

    private static List<String> podsBehind(TestCluster cluster, String address) {
        var service = cluster.client()
                .services()
                .inNamespace(cluster.namespace())
                .withName(address)
                .require();
        return cluster
                .client()
                .pods()
                .inNamespace(cluster.namespace())
                .withLabels(service.getSpec().getSelector())
                .list()
                .getItems()
                .stream()
                .map(pod -> pod.getMetadata().getName())
                .toList();
    }
}
