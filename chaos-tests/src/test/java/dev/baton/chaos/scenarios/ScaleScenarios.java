package dev.baton.chaos.scenarios;

import static dev.baton.chaos.harness.WorkloadPod.Clients.WITH_DEFAULT_CLIENTS;
import static dev.baton.chaos.scenarios.RollChecks.assertOldIdsForgotten;
import static org.assertj.core.api.Assertions.assertThat;

import dev.baton.api.ConditionType;
import dev.baton.api.ValkeyClusterStatus;
import dev.baton.chaos.harness.Member;
import dev.baton.chaos.harness.TestCluster;
import io.fabric8.kubernetes.api.model.policy.v1.PodDisruptionBudget;
import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** More and fewer shards and replicas. */
class ScaleScenarios {
    private static final String SPEC = "{shards: 2, replicas: 1}";

    @RegisterExtension
    static final Stage stage = new Stage();

    @Test
    void outAndBackIn() {
        TestCluster cluster = stage.shared(SPEC);
        Run run = stage.underWrites(cluster, WITH_DEFAULT_CLIENTS);
        List<ValkeyClusterStatus.Shard> before = cluster.status().shards();

        cluster.edit("{shards: 3}");
        cluster.awaitReady();
        List<ValkeyClusterStatus.Shard> grown = cluster.status().shards();
        assertEven(cluster, 3);
        assertThat(IntStream.range(0, 16384)
                        .filter(slot -> Run.owns(grown.get(0), slot) && !Run.owns(before.get(0), slot)))
                .isEmpty();
        assertThat(IntStream.range(0, 16384)
                        .filter(slot -> Run.owns(grown.get(1), slot) && !Run.owns(before.get(1), slot)))
                .isEmpty();

        cluster.edit("{shards: 2}");
        cluster.awaitReady();

        run.assertNothingLost();
        run.assertDefaultClientsSawNoError();
        assertEven(cluster, 2);
        assertThat(cluster.status().shards())
                .allSatisfy(shard -> assertThat(shard.slots().split(",")).hasSizeLessThanOrEqualTo(2));
        assertThat(run.story().statuses())
                .allMatch(status -> RollChecks.isTrue(status, ConditionType.AVAILABLE)
                        && !RollChecks.isTrue(status, ConditionType.DEGRADED))
                .anyMatch(status -> status.condition(ConditionType.PROGRESSING)
                        .orElseThrow()
                        .getReason()
                        .equals("Resharding"));
    }

    @Test
    void reversedHalfWay() {
        TestCluster cluster = stage.shared(SPEC);
        Run run = stage.underWrites(cluster);

        cluster.edit("{shards: 4}");
        run.awaitEvents("MovingSlots", 1, Duration.ofMinutes(2));
        cluster.edit("{shards: 2}");
        cluster.awaitReady();

        run.assertNothingLost();
        assertEven(cluster, 2);
        assertThat(run.story().removed()).isEmpty();
    }

    @Test
    void aScaleInThatWouldNotFitIsRefused() {
        TestCluster cluster = stage.fresh("{shards: 2, replicas: 0, config: {maxmemory: 40mb}}");
        cluster.primary(0).call("SETRANGE", "b", "20000000", "x");
        cluster.primary(1).call("SETRANGE", "a", "20000000", "x");
        List<ValkeyClusterStatus.Shard> before = cluster.status().shards();

        cluster.edit("{shards: 1}");
        assertThat(cluster.awaitStalled("DataDoesNotFit")).contains("maxmemory is 40 MiB");
        assertThat(cluster.status().shards()).isEqualTo(before);

        cluster.edit("{config: {maxmemory: 200mb}}");
        cluster.awaitReady();
        assertThat(cluster.primary(0).call("EXISTS", "a")).isEqualTo("1");
        assertEven(cluster, 1);
    }

    @Test
    void replicasGoToZeroAndBackOnNewVolumes() {
        TestCluster cluster = stage.fresh("{shards: 1, replicas: 1, persistence: {size: 1Gi}}");
        Member removed = cluster.replica(0);
        String removedId = removed.id();
        Run run = stage.underWrites(cluster);

        cluster.edit("{replicas: 0}");
        cluster.awaitReady();
        assertThat(cluster.members()).containsExactly(cluster.primary(0));
        cluster.edit("{replicas: 2}");
        cluster.awaitReady();

        run.assertNothingLost();
        assertThat(cluster.shard(0).replicas()).hasSize(2).doesNotContain(removed.pod());
        assertThat(cluster.members()).extracting(Member::id).doesNotContain(removedId);
        assertThat(cluster.client()
                        .persistentVolumeClaims()
                        .inNamespace(cluster.namespace())
                        .withName(removed.pod())
                        .get())
                .isNotNull();
        assertOldIdsForgotten(cluster);
    }

    private static void assertEven(TestCluster cluster, int shards) {
        assertThat(cluster.status().shards())
                .hasSize(shards)
                .allSatisfy(shard -> assertThat(IntStream.range(0, 16384)
                                .filter(slot -> Run.owns(shard, slot))
                                .count())
                        .isBetween(16384L / shards, 16384L / shards + 1));
        assertThat(cluster.pods())
                .hasSize(shards * (1 + cluster.resource().require().getSpec().replicas()));
        assertThat(cluster.client()
                        .resources(PodDisruptionBudget.class)
                        .inNamespace(cluster.namespace())
                        .list()
                        .getItems())
                .hasSize(shards);
        assertOldIdsForgotten(cluster);
    }
}
