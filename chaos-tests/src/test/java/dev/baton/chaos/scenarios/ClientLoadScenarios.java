package dev.baton.chaos.scenarios;

import static dev.baton.chaos.scenarios.RollChecks.assertEveryPodReplaced;
import static dev.baton.chaos.scenarios.RollChecks.assertLive;
import static org.assertj.core.api.Assertions.assertThat;

import dev.baton.chaos.harness.Member;
import dev.baton.chaos.harness.TestCluster;
import dev.baton.chaos.harness.Waiting;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Clients that use up a server's connections, and writes that need a replica. */
class ClientLoadScenarios {
    // Each takes a connection for three minutes, or finds none and ends.
    private static final String IDLE_CLIENTS =
            "for _ in $(seq 20); do timeout 180 valkey-cli -r 180 -i 1 ping </dev/null >/dev/null 2>&1 & done";

    @RegisterExtension
    static final Stage stage = new Stage();

    @Test
    void maxclientsIsRaisedOnAFullServer() {
        TestCluster cluster = stage.fresh("{shards: 1, replicas: 1, config: {maxclients: 16}}");
        Member primary = cluster.primary(0);
        List<String> uids = Lifecycle.podUids(cluster);
        primary.shell(IDLE_CLIENTS);
        Waiting.upTo(Duration.ofSeconds(30), "the primary to turn clients away")
                .until(() -> !primary.attempt(cluster.password(), "PING").ok());

        cluster.edit("{config: {maxclients: 200}}");
        cluster.awaitReady();

        assertLive(cluster, "maxclients", "200");
        assertThat(Lifecycle.podUids(cluster)).isEqualTo(uids);
    }

    @Test
    void aRollRefusesNoWriteThatNeedsAReplica() {
        TestCluster cluster = stage.fresh("{shards: 1, replicas: 1, config: {min-replicas-to-write: 1}}");
        Run run = stage.underWrites(cluster);

        cluster.edit("{restartedAt: now}");
        cluster.awaitReady();

        run.assertNothingLost();
        run.assertLedgerSawNoError();
        assertEveryPodReplaced(cluster, run.story());
        assertLive(cluster, "min-replicas-to-write", "1");
    }
}
