package dev.baton.chaos.scenarios;

import static dev.baton.chaos.harness.WorkloadPod.Clients.UNWITNESSED;
import static org.assertj.core.api.Assertions.assertThat;

import dev.baton.chaos.backend.Faults;
import dev.baton.chaos.harness.Member;
import dev.baton.chaos.harness.TestCluster;
import dev.baton.chaos.harness.Waiting;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.parallel.Isolated;

/** Mode Replication with no operator, and with a primary that is cut off. */
@Isolated
class ReplicationFaultScenarios {

    private static final String SPEC = "{mode: Replication, replicas: 1}";

    @RegisterExtension
    static final Stage stage = new Stage();

    @Test
    void withNoOperatorALostReplicaStopsNothingAndAnEmptyPrimaryServesNobody() {
        TestCluster cluster = stage.fresh("{mode: Replication, replicas: 2}");
        Keys.FEW.write(cluster);
        Member primary = cluster.primary(0);
        List<Member> replicas =
                cluster.shard(0).replicas().stream().map(cluster::member).toList();
        Run run = stage.underWrites(cluster, UNWITNESSED);
        String first = primary.info("run_id");

        stage.operator().whileDown(() -> {
            replicas.getLast().signal(Faults.Signal.KILL);
            run.awaitWrites(1000);
            run.assertNothingLost();
            String keys = replicas.getFirst().call("DBSIZE");

            primary.signal(Faults.Signal.KILL);
            Waiting.upTo(Duration.ofSeconds(40), "another server")
                    .ignoreExceptions()
                    .until(() -> !primary.info("run_id").equals(first));
            assertThat(primary.attempt(cluster.password(), "GET", "few:1").text())
                    .contains("MASTERDOWN");
            run.holdFor(
                    Duration.ofSeconds(5),
                    () -> assertThat(replicas.getFirst().info("db0")).startsWith("keys=" + keys + ","));
        });
        cluster.outdateStatus();
        cluster.awaitReady();

        Keys.FEW.assertKept(cluster);
    }

    @Test
    void aPrimaryThatIsCutOffStopsItsWritesBeforeAnotherIsPromoted() {
        TestCluster cluster = stage.fresh(SPEC);
        Keys.FEW.write(cluster);
        Member primary = cluster.primary(0);
        Member replica = cluster.replica(0);
        String node = primary.node();
        assertThat(replica.node()).isNotEqualTo(node);
        // It writes from inside the pod, as a client on the same node would, and notes the time of each
        // acknowledgement.
        primary.call("ACL", "SETUSER", "local", "on", "nopass", "+set", "~*");
        primary.shell(
                "(for i in $(seq 600); do valkey-cli -e --user local --pass x --no-auth-warning SET local $i && date +%s >/data/last; sleep 0.3; done) >/dev/null 2>&1 &");
        stage.afterwards(() -> stage.faults().mend(node));

        stage.faults().cut(node);
        Waiting.upTo(Duration.ofMinutes(2), "a promotion")
                .until(() -> replica.info("role").equals("master"));
        Instant promoted = Instant.now();
        stage.faults().mend(node);
        cluster.outdateStatus();
        cluster.awaitReady();

        assertThat(Instant.ofEpochSecond(Long.parseLong(primary.shell("cat /data/last"))))
                .isBefore(promoted.minusSeconds(5));
        assertThat(cluster.primary(0)).isEqualTo(replica);
        assertThat(primary.config("min-replicas-to-write")).isEqualTo("0");
        Keys.FEW.assertKept(cluster);
    }
}
