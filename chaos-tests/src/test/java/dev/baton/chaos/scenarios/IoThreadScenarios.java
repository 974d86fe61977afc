package dev.baton.chaos.scenarios;

import static dev.baton.chaos.harness.WorkloadPod.Clients.WITH_DEFAULT_CLIENTS;
import static dev.baton.chaos.scenarios.RollChecks.assertHandedOverNoMoreThanNeeded;
import static dev.baton.chaos.scenarios.RollChecks.assertLive;
import static dev.baton.chaos.scenarios.RollChecks.assertReplicasWentFirst;
import static dev.baton.chaos.scenarios.RollChecks.assertRolledSafely;
import static org.assertj.core.api.Assertions.assertThat;

import dev.baton.chaos.harness.PodState;
import dev.baton.chaos.harness.TestCluster;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.parallel.Isolated;

/**
 * The demo's roll. It runs alone, and no other scenario turns I/O threads on: in Valkey 9.1 a server that waits for a
 * processor takes itself for busy and starts to spin, and then it and its neighbours stall for seconds.
 */
@Isolated
class IoThreadScenarios {

    @RegisterExtension
    static final Stage stage = new Stage();

    @Test
    @Tag("core")
    void withoutVolumes() {
        TestCluster cluster = stage.fresh("{shards: 3, replicas: 1}");
        Run run = stage.underWrites(cluster, WITH_DEFAULT_CLIENTS);

        cluster.edit("{config: {io-threads: 2}}");
        cluster.awaitReady();

        run.assertNothingLost();
        run.assertDefaultClientsSawNoError();
        assertRolledSafely(run);
        assertReplicasWentFirst(run.story());
        assertLive(cluster, "io-threads", "2");
        assertHandedOverNoMoreThanNeeded(run);
        RollChecks.assertKeptTheirPods(run);
        assertThat(RollChecks.fullSyncs(cluster)).isZero();
        List<String> restarts = run.awaitEvents("Restarting", 6);
        assertThat(restarts).hasSize(6).allMatch(message -> message.contains("in place (config.io-threads"));
        for (PodState pod : run.story().originals()) {
            assertThat(restarts).anyMatch(message -> message.contains(pod.name()));
        }
    }
}
