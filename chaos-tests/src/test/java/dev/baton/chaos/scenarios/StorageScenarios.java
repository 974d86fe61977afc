package dev.baton.chaos.scenarios;

import static org.assertj.core.api.Assertions.assertThat;

import dev.baton.api.ConditionType;
import dev.baton.chaos.harness.Member;
import dev.baton.chaos.harness.TestCluster;
import dev.baton.chaos.harness.Waiting;
import dev.baton.chaos.harness.WorkloadPod;
import io.fabric8.kubernetes.api.model.Volume;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Every choice of {@code persistence} can be changed later. */
class StorageScenarios {
    @RegisterExtension
    static final Stage stage = new Stage();

    @ParameterizedTest(name = "storage changes with {0}")
    @ValueSource(strings = {"shards: 2, replicas: 1", "mode: Replication, replicas: 0"})
    void volumesAreAddedMovedShrunkAndRemovedUnderWrites(String shape) {
        stage.needsSandbox();
        TestCluster cluster = stage.fresh("{" + shape + "}");
        int members = cluster.pods().size();
        Run run = stage.underWrites(
                cluster,
                shape.contains("Replication") ? WorkloadPod.Clients.UNWITNESSED : WorkloadPod.Clients.LEDGER_ONLY);

        Map<String, String> steps = new LinkedHashMap<>();
        steps.put("{size: 2Gi, reclaimPolicy: Delete}", "local 2Gi");
        steps.put("{storageClassName: expandable}", "expandable 2Gi");
        steps.put("{size: 1Gi}", "expandable 1Gi");
        steps.forEach((edit, volume) -> {
            cluster.edit("{persistence: " + edit + "}");
            cluster.awaitReady();
            assertThat(mounted(cluster)).hasSize(members).containsOnly(volume);
        });
        cluster.edit("{persistence: null}");
        cluster.awaitReady();

        assertThat(mounted(cluster)).isEmpty();
        run.assertNothingLost();
        assertThat(run.story().statuses())
                .allMatch(status -> RollChecks.isTrue(status, ConditionType.AVAILABLE), "is Available");
    }

    @Test
    void aClassThatDoesNotExistIsNamedAndCanBeCorrected() {
        stage.needsSandbox();
        TestCluster cluster = stage.unborn("c");
        cluster.create("{shards: 1, replicas: 1, persistence: {size: 1Gi, storageClassName: gp3}}");
        assertThat(cluster.awaitStalled("PodStuck")).contains("\"gp3\" not found");
        cluster.edit("{persistence: {storageClassName: gp4}}");
        Waiting.upTo(Duration.ofMinutes(2), "the other class")
                .until(() -> cluster.awaitStalled("PodStuck").contains("\"gp4\" not found"));

        Lifecycle.delete(cluster);
        cluster.create("{shards: 1, replicas: 1, persistence: {size: 1Gi}}");
        cluster.awaitReady();

        assertThat(mounted(cluster)).containsExactly("local 1Gi", "local 1Gi");
    }

    @Test
    void aSpecWithoutPersistenceStillMendsThePodThatHasTheOnlyVolume() {
        TestCluster cluster = stage.fresh("{shards: 1, replicas: 0, persistence: {size: 1Gi}}");
        Member only = cluster.primary(0);
        only.call("SET", "key", "kept");
        cluster.edit("{image: 'localhost:1/valkey:missing', rollout: {paused: true}}");
        cluster.awaitProgress("paused");
        only.resource().delete();
        assertThat(cluster.awaitStalled("VolumeMayHoldData")).contains("valkey:missing");

        cluster.edit("{image: null, persistence: null, restartedAt: now, rollout: null}");
        cluster.awaitReady();

        assertThat(mounted(cluster)).isEmpty();
        assertThat(cluster.primary(0).call("GET", "key")).isEqualTo("kept");
        assertThat(cluster.status().dataLosses()).isEmpty();
    }

    private static List<String> mounted(TestCluster cluster) {
        return cluster.pods().stream()
                .flatMap(pod -> pod.getSpec().getVolumes().stream())
                .map(Volume::getPersistentVolumeClaim)
                .filter(Objects::nonNull)
                .map(source -> cluster.client()
                        .persistentVolumeClaims()
                        .inNamespace(cluster.namespace())
                        .withName(source.getClaimName())
                        .require()
                        .getSpec())
                .map(claim -> claim.getStorageClassName() + " "
                        + claim.getResources().getRequests().get("storage"))
                .toList();
    }
}
