package dev.baton.chaos.scenarios;

import static dev.baton.chaos.scenarios.RollChecks.assertLive;
import static org.assertj.core.api.Assertions.assertThat;

import dev.baton.chaos.harness.Member;
import dev.baton.chaos.harness.PodState;
import dev.baton.chaos.harness.TestCluster;
import dev.baton.chaos.harness.Waiting;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicReference;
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
        TestCluster cluster = stage.fresh(
                "{shards: 1, replicas: 0, image: '%s', config: {io-threads: 2, io-threads-always-active: yes}}"
                        .formatted(stage.debianImage("9.1")));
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

    @Test
    void anImageThatCannotStopThreadsSendsItsSlotsKeyByKey() {
        stage.needsSandbox();
        TestCluster cluster = stage.fresh("{shards: 2, replicas: 1, config: {io-threads: 2}}");
        Member giver = cluster.primary(0);
        Member taker = cluster.primary(1);
        Keys keys = new Keys("many", 20_000, 16);
        keys.write(cluster);
        String slots = cluster.shard(0).slots();
        // A whole shard's slots would take minutes, so Baton is given a few to even out.
        AtomicReference<Run> started = new AtomicReference<>();
        stage.operator().whileDown(() -> {
            giver.call("CLUSTER", "MIGRATESLOTS", "SLOTSRANGE", "8092", "8191", "NODE", taker.id());
            Waiting.upTo(Duration.ofSeconds(30), "the slots to leave")
                    .until(() -> giver.nodes().contains(" 0-8091"));
            started.set(stage.underWrites(cluster));
        });
        Run run = started.get();
        cluster.outdateStatus();
        cluster.awaitReady();

        run.assertNothingLost();
        run.assertLedgerSawNoError();
        keys.assertKept(cluster);
        assertThat(cluster.shard(0).slots()).isEqualTo(slots);
        assertThat(taker.call("INFO", "commandstats")).contains("cmdstat_migrate:");
        assertThat(cluster.pods()).allMatch(pod -> PodState.of(pod).restarts() == 0, "never restarted");
    }
}
