package dev.baton.chaos.scenarios;

import static org.assertj.core.api.Assertions.assertThat;

import dev.baton.chaos.harness.TestCluster;
import dev.baton.chaos.harness.Waiting;
import io.fabric8.kubernetes.client.dsl.base.PatchContext;
import io.fabric8.kubernetes.client.dsl.base.PatchType;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** A cluster that is deleted, and created again on what it left behind. */
class RecreationScenarios {
    @RegisterExtension
    static final Stage stage = new Stage();

    @Test
    void withFewerShardsThanVolumes() {
        TestCluster cluster = stage.fresh("{shards: 3, replicas: 1, persistence: {size: 1Gi}}");
        String password = cluster.password();
        Keys.FEW.write(cluster);

        Lifecycle.recreate(cluster, "{shards: 2, replicas: 1, persistence: {size: 1Gi}}");

        assertThat(cluster.status().shards()).hasSize(2);
        assertThat(cluster.status().dataLosses()).isEmpty();
        Keys.FEW.assertKept(cluster);
        assertThat(cluster.client()
                        .v1()
                        .events()
                        .inNamespace(cluster.namespace())
                        .list()
                        .getItems())
                .extracting(event -> event.getReason() + ": " + event.getMessage())
                .as("events, which would tell of a stall that passed")
                .noneMatch(event -> event.contains("TopologyUnclear"));
        assertThat(cluster.password().equals(password))
                .as("the app password is the same")
                .isTrue();
    }

    @Test
    void passwordsGoWithTheLastVolume() {
        TestCluster cluster = stage.fresh("{shards: 1, replicas: 0, persistence: {size: 1Gi}}");
        var secret = cluster.client().secrets().inNamespace(cluster.namespace()).withName("c-valkey-system");

        Lifecycle.delete(cluster);
        assertThat(secret.get() != null).as("the Secret outlives the cluster").isTrue();

        cluster.client()
                .persistentVolumeClaims()
                .inNamespace(cluster.namespace())
                .delete();
        Waiting.upTo(Duration.ofMinutes(1), "the Secret to go").until(() -> secret.get() == null);
    }

    @Test
    void claimsLackTheLabelThatGitOpsToolsPruneBy() {
        String label = "app.kubernetes.io/instance";
        TestCluster cluster = stage.fresh("{shards: 1, replicas: 0, persistence: {size: 1Gi}}");
        var claim = cluster.client()
                .persistentVolumeClaims()
                .inNamespace(cluster.namespace())
                .withName(cluster.primary(0).pod());
        assertThat(claim.require().getMetadata().getLabels()).doesNotContainKey(label);

        // As an earlier release left it.
        claim.patch(PatchContext.of(PatchType.JSON_MERGE), "{\"metadata\": {\"labels\": {\"" + label + "\": \"c\"}}}");
        cluster.outdateStatus();

        Waiting.upTo(Duration.ofSeconds(30), "the label to go")
                .until(() -> !claim.require().getMetadata().getLabels().containsKey(label));
    }
}
