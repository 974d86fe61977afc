package dev.baton.chaos.scenarios;

import static dev.baton.api.ConditionType.STALLED;
import static org.assertj.core.api.Assertions.assertThat;

import dev.baton.chaos.harness.Member;
import dev.baton.chaos.harness.Nodes;
import dev.baton.chaos.harness.TestCluster;
import dev.baton.chaos.harness.Waiting;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.parallel.Isolated;

/** Where the primaries are, which decides whether the rest can elect new ones when a node is lost. */
@Isolated
class PlacementScenarios {
    @RegisterExtension
    static final Stage stage = new Stage();

    @Test
    void noNodeKeepsTwoOfThreePrimaries() {
        Nodes nodes = stage.nodes();
        TestCluster cluster =
                stage.fresh("{shards: 3, replicas: 1, scheduling: {node: {spread: {shard: {mode: Required}}}}}");
        assertThat(primaryNodes(cluster)).doesNotHaveDuplicates();
        Run run = stage.underWrites(cluster);

        // Each of the three nodes has a primary, so any replica shares its node with another shard's.
        cluster.replica(0).call("CLUSTER", "FAILOVER");
        run.awaitEvents("HandedOver", 1, Duration.ofMinutes(2));
        cluster.outdateStatus();
        cluster.awaitReady();
        assertThat(primaryNodes(cluster)).doesNotHaveDuplicates();

        String node = cluster.primary(0).node();
        Member heir = cluster.replica(0);
        stage.afterwards(() -> nodes.restore(node));
        stage.afterwards(() -> stage.faults().powerOn(node));
        run.disturb(() -> stage.faults().powerOff(node));
        Instant crashed = Instant.now();
        Waiting.upTo(Duration.ofMinutes(1), "every slot to be served")
                .until(() -> heir.info("role").equals("master")
                        && heir.call("CLUSTER", "INFO").contains("cluster_slots_ok:16384"));
        run.awaitWrites(500);
        stage.faults().powerOn(node);
        run.awaitHealed();

        run.assertKeptKeys(crashed, 0);
        assertThat(run.story().statuses())
                .extracting(status -> status.condition(STALLED).orElseThrow().getReason())
                .doesNotContain("ApprovalNeeded");
    }

    private static List<String> primaryNodes(TestCluster cluster) {
        return IntStream.range(0, 3)
                .mapToObj(cluster::primary)
                .map(Member::node)
                .toList();
    }
}
