package dev.baton.chaos.scenarios;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.baton.api.ConditionType;
import dev.baton.chaos.harness.TestCluster;
import dev.baton.chaos.harness.Waiting;
import io.fabric8.kubernetes.api.model.Service;
import io.fabric8.kubernetes.client.dsl.base.PatchContext;
import io.fabric8.kubernetes.client.dsl.base.PatchType;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A cluster that sleeps, and one that someone deletes. */
class HibernationScenarios {
    @RegisterExtension
    static final Stage stage = new Stage();

    @ParameterizedTest
    @ValueSource(strings = {"shards: 3, replicas: 1", "shards: 1, replicas: 0, config: {appendonly: 'yes'}"})
    void wakingGivesBackEveryWrite(String spec) {
        TestCluster cluster = stage.fresh("{%s, persistence: {size: 1Gi}}".formatted(spec));
        List<String> addresses = addresses(cluster);
        String password = cluster.password();
        Run run = stage.underWrites(cluster);

        cluster.edit("{hibernate: true}");
        cluster.awaitReady();
        assertThat(cluster.pods()).isEmpty();
        assertThat(cluster.status()
                        .condition(ConditionType.AVAILABLE)
                        .orElseThrow()
                        .getReason())
                .isEqualTo("Hibernated");
        cluster.edit("{hibernate: false}");
        cluster.awaitReady();

        run.assertNothingLost();
        assertThat(addresses(cluster)).isEqualTo(addresses);
        assertThat(cluster.password()).isEqualTo(password);
        assertThat(cluster.status().interruptions()).isEmpty();
        assertThat(cluster.status().dataLosses()).isEmpty();
    }

    @Test
    void aServerThatCannotSaveStaysAwake() {
        TestCluster cluster = stage.fresh("{shards: 1, replicas: 1, persistence: {size: 1Gi}}");
        Keys.FEW.write(cluster);
        cluster.primary(0).shell("rm -f /data/dump.rdb && mkdir /data/dump.rdb");

        cluster.edit("{hibernate: true}");

        assertThat(cluster.awaitStalled("DiskFailing")).contains("cannot save, so it keeps running");
        assertThat(cluster.pods()).hasSize(2);
        Keys.FEW.assertKept(cluster);
    }

    @Test
    void aDeletionIsRefusedAndOneThatIsHeldIsStillRepaired() {
        TestCluster cluster = stage.fresh("{shards: 1, replicas: 1, deletionProtection: true}");
        assertThatThrownBy(() -> cluster.edit("{hibernate: true}"))
                .hasMessageContaining("without persistence the data would go with the pods");
        assertThatThrownBy(() -> cluster.resource().delete())
                .hasMessageContaining("kubectl patch valkeycluster -n " + cluster.namespace() + " c --type merge");
        cluster.edit("{deletionProtection: false}");
        setFinalizers(cluster, "[\"example.com/hold\"]");
        stage.afterwards(() -> setFinalizers(cluster, "null"));

        cluster.resource().delete();
        Harm.replace(cluster.replica(0));
        cluster.awaitReady();

        cluster.resource()
                .withPropagationPolicy(io.fabric8.kubernetes.api.model.DeletionPropagation.FOREGROUND)
                .delete();
        cluster.awaitProgress("no longer looks after it");
        Waiting.upTo(Duration.ofMinutes(2), "its pods to stay away")
                .during(Duration.ofSeconds(5))
                .until(() -> cluster.pods().isEmpty());
    }

    private static void setFinalizers(TestCluster cluster, String list) {
        cluster.resource()
                .patch(PatchContext.of(PatchType.JSON_MERGE), "{\"metadata\": {\"finalizers\": " + list + "}}");
    }

    private static List<String> addresses(TestCluster cluster) {
        return Lifecycle.objects(cluster, Service.class).stream()
                .map(service -> service.getSpec().getClusterIP())
                .toList();
    }
}
