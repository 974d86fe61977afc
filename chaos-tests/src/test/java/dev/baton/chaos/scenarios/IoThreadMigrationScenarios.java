package dev.baton.chaos.scenarios;

import static dev.baton.chaos.scenarios.RollChecks.assertLive;
import static org.assertj.core.api.Assertions.assertThat;

import dev.baton.chaos.harness.Member;
import dev.baton.chaos.harness.TestCluster;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.parallel.Isolated;

/** Slots that move between servers with I/O threads. It runs alone, for the reason in {@link IoThreadScenarios}. */
@Isolated
class IoThreadMigrationScenarios {
    // A quick migration under the ledger's light writes escapes Valkey's fault.
    private static final String VALUE = "v".repeat(16_000);

    @RegisterExtension
    static final Stage stage = new Stage();

    @Test
    void aShardIsAddedUnderWrites() {
        // Without the second setting, a server leaves its threads idle under so light a load.
        TestCluster cluster =
                stage.fresh("{shards: 1, replicas: 1, config: {io-threads: 2, io-threads-always-active: yes}}");
        Member source = cluster.primary(0);
        Keys.FEW.write(cluster);
        Keys.FEW.slowSnapshots(source, Duration.ofSeconds(4));
        Run run = stage.underWrites(cluster);

        try (ClientLoop loop = new ClientLoop(source, round -> "SET big:" + round % 50 + " " + VALUE)) {
            cluster.edit("{shards: 2}");
            cluster.awaitReady();
            assertThat(loop.finish()).contains("OK");
        }

        run.assertNothingLost();
        run.assertLedgerSawNoError();
        Keys.FEW.assertKept(cluster);
        assertLive(cluster, "io-threads", "2");
        assertThat(run.story().removed()).isEmpty();
    }
}
