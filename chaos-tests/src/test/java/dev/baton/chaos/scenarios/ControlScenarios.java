package dev.baton.chaos.scenarios;

import static org.assertj.core.api.Assertions.assertThat;

import dev.baton.api.ValkeyClusterStatus;
import dev.baton.chaos.harness.TestCluster;
import dev.baton.chaos.harness.Waiting;
import dev.baton.chaos.workload.LedgerReport.LostWrite;
import java.time.Duration;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Shows that the ledger, which reports no loss in the other scenarios, does report it when there is some. */
class ControlScenarios {

    @RegisterExtension
    static final Stage stage = new Stage();

    @Test
    @Tag("core")
    void deletingAWholeShardLosesItsWrites() {
        TestCluster cluster = stage.fresh("{shards: 3, replicas: 1}");
        ValkeyClusterStatus.Shard doomed = cluster.shard(1);
        Run run = stage.underWrites(cluster);

        // With a longer grace period, one pod's successor could still copy the data from the other.
        cluster.client()
                .pods()
                .inNamespace(cluster.namespace())
                .withLabel("valkey.baton.dev/shard", "1")
                .withGracePeriod(1)
                .delete();
        Waiting.upTo(Duration.ofMinutes(2), "the loss to be reported")
                .until(() -> !cluster.status().dataLosses().isEmpty());
        cluster.awaitReady();

        assertThat(run.finish().ledger().lost())
                .isNotEmpty()
                .noneMatch(LostWrite::unreadable)
                .allMatch(write -> Run.owns(doomed, write.slot()), "is in the deleted shard");
        assertThat(cluster.status().dataLosses()).singleElement().satisfies(loss -> {
            assertThat(loss.shard()).isEqualTo(1);
            assertThat(loss.slots()).isEqualTo(doomed.slots());
        });
        assertThat(run.awaitEvents("DataLost", 1)).singleElement().asString().contains(doomed.slots());
    }
}
