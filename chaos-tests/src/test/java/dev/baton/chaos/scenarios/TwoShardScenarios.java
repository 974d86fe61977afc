package dev.baton.chaos.scenarios;

import static dev.baton.chaos.scenarios.RollChecks.assertEachShardKept;
import static dev.baton.chaos.scenarios.RollChecks.assertLive;
import static dev.baton.chaos.scenarios.RollChecks.assertRolledSafely;
import static org.assertj.core.api.Assertions.assertThat;

import dev.baton.chaos.harness.TestCluster;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Other ways through a roll, at two shards, where a majority of the primaries is all of them. */
class TwoShardScenarios {

    private static final String SPEC = "{shards: 2, replicas: 1}";

    @RegisterExtension
    static final Stage stage = new Stage();

    @Test
    void surgeKeepsEveryCopy() {
        TestCluster cluster = stage.shared(SPEC);
        Run run = stage.underWrites(cluster);

        cluster.edit("{rollout: {strategy: Surge}, restartedAt: surge}");
        cluster.awaitReady();

        run.assertNothingLost();
        assertRolledSafely(run);
        assertEachShardKept(2, run.story());
    }

    @Test
    void aSecondEditDuringARoll() {
        TestCluster cluster = stage.shared(SPEC);
        Run run = stage.underWrites(cluster);

        cluster.edit("{rollout: {strategy: InPlace}, config: {tcp-backlog: 512}}");
        run.awaitRestarts(2);
        cluster.edit("{config: {tcp-backlog: null, maxmemory: 64mb}, resources: {limits: {memory: 256Mi}}}");
        cluster.awaitReady();

        run.assertNothingLost();
        assertRolledSafely(run);
        assertLive(cluster, "tcp-backlog", "511");
        assertLive(cluster, "maxmemory", String.valueOf(64 << 20));
        assertThat(cluster.pods())
                .extracting(pod -> pod.getSpec().getContainers().getFirst().getResources())
                .allSatisfy(resources ->
                        assertThat(resources.getLimits().get("memory")).hasToString("256Mi"));
    }
}
