package dev.baton.chaos.scenarios;

import static dev.baton.chaos.scenarios.RollChecks.assertLive;
import static dev.baton.chaos.scenarios.RollChecks.assertNoPodTouched;
import static org.assertj.core.api.Assertions.assertThat;

import dev.baton.chaos.harness.Member;
import dev.baton.chaos.harness.TestCluster;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Settings that change on running servers. */
class ConfigScenarios {
    private static final String SPEC = "{shards: 1, replicas: 1, resources: {limits: {memory: 200Mi}}}";
    private static final String DEFAULT_MAXMEMORY = String.valueOf(120 << 20);

    @RegisterExtension
    static final Stage stage = new Stage();

    @Test
    void settingsAreAppliedLiveHoldAfterARestartAndCanBeRemoved() {
        TestCluster cluster = stage.shared(SPEC);
        Run run = stage.underWrites(cluster);
        assertLive(cluster, "maxmemory", DEFAULT_MAXMEMORY);

        cluster.edit(
                "{config: {maxmemory: 64mb, appendonly: true, save: ['900 1', '300 10'], hz: 20, notify-keyspace-events: Ex,"
                        + " dual-channel-replication-enabled: yes}}");
        cluster.awaitReady();
        assertNoPodTouched(run.story());
        Member replica = cluster.replica(0);
        Harm.replace(replica);
        assertThat(mayReplicasSendSync(cluster)).isTrue();
        assertThat(replica.shell("cat /etc/baton/config/live.conf")).contains("hz \"20\"");
        Map.of("maxmemory", String.valueOf(64 << 20), "appendonly", "yes", "save", "900 1 300 10", "hz", "20")
                .forEach((name, value) -> assertLive(cluster, name, value));

        cluster.edit("{config: null}");
        cluster.awaitReady();

        Map.of("maxmemory", DEFAULT_MAXMEMORY, "appendonly", "no", "save", "", "hz", "10", "notify-keyspace-events", "")
                .forEach((name, value) -> assertLive(cluster, name, value));
        assertThat(mayReplicasSendSync(cluster)).isFalse();
        run.assertNothingLost();
        assertThat(run.story().removed()).containsExactly(replica.pod());
    }

    @Test
    void aRejectedValueReachesNoServerAndNoStart() {
        TestCluster cluster = stage.shared(SPEC);

        cluster.edit("{config: {hz: 20, maxmemory-policy: sideways}}");
        assertThat(cluster.awaitStalled("ConfigRejected")).contains("maxmemory-policy");
        Harm.replace(cluster.replica(0));
        assertLive(cluster, "hz", "10");

        cluster.edit("{config: null}");
        cluster.awaitReady();
    }

    private static boolean mayReplicasSendSync(TestCluster cluster) {
        return cluster.primary(0)
                .call("ACL", "DRYRUN", "_replication-0", "SYNC")
                .equals("OK");
    }
}
