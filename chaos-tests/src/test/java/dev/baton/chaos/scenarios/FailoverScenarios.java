package dev.baton.chaos.scenarios;

import static dev.baton.chaos.scenarios.RollChecks.assertLive;
import static org.assertj.core.api.Assertions.assertThat;

import dev.baton.chaos.harness.Member;
import dev.baton.chaos.harness.Notice;
import dev.baton.chaos.harness.TestCluster;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Failovers that Baton did not ask for, with enough shards for Valkey to hold an election. */
class FailoverScenarios {
    private static final String SPEC = "{shards: 3, replicas: 1, config: {enable-debug-command: local}}";

    @RegisterExtension
    static final Stage stage = new Stage();

    @Test
    void aSlowCommandCausesNone() {
        TestCluster cluster = stage.shared(SPEC);
        Member primary = cluster.primary(0);
        Run run = stage.underWrites(cluster);

        // It blocks as a long command does, and takes no processor from other scenarios.
        primary.call("DEBUG", "SLEEP", "8");
        cluster.outdateStatus();
        cluster.awaitReady();

        run.assertNothingLost();
        assertThat(primary.info("role")).isEqualTo("master");
        assertThat(run.story().messages("FailedOver")).isEmpty();
        assertLive(cluster, "cluster-node-timeout", "15000");
    }

    @Test
    void oneByHandIsAnEventAndAMetric() {
        stage.needsSandbox();
        TestCluster cluster = stage.shared(SPEC);
        Member replica = cluster.replica(1);
        double before = failovers(cluster);
        Run run = stage.underWrites(cluster);

        replica.call("CLUSTER", "FAILOVER");

        assertThat(run.awaitEvents("FailedOver", 1, Duration.ofMinutes(1)).getFirst())
                .contains(replica.pod());
        cluster.outdateStatus();
        cluster.awaitReady();
        run.assertNothingLost();
        assertThat(run.story().events())
                .filteredOn(event -> event.reason().equals("FailedOver"))
                .extracting(Notice::type)
                .containsExactly("Warning");
        assertThat(failovers(cluster)).isEqualTo(before + 1);
    }

    private static double failovers(TestCluster cluster) {
        String operator = stage.operator().pods().getFirst().getStatus().getPodIP();
        return cluster.members()
                .getFirst()
                .shell("wget -qO- http://" + operator + ":8080/metrics")
                .lines()
                .filter(line -> line.startsWith("baton_failovers_total{") && line.contains(cluster.namespace()))
                .mapToDouble(line -> Double.parseDouble(line.substring(line.lastIndexOf(' ') + 1)))
                .sum();
    }
}
