package dev.baton.chaos.scenarios;

import static dev.baton.chaos.backend.Faults.Signal.KILL;
import static dev.baton.chaos.backend.Faults.Signal.STOP;
import static dev.baton.chaos.scenarios.RollChecks.assertLive;
import static dev.baton.chaos.scenarios.RollChecks.assertOldIdsForgotten;
import static org.assertj.core.api.Assertions.assertThat;

import dev.baton.chaos.harness.Member;
import dev.baton.chaos.harness.TestCluster;
import dev.baton.chaos.harness.Waiting;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Disks that are too small, damaged or cannot be written. */
class DiskScenarios {
    private static final String SPEC = "{shards: 1, replicas: 1, persistence: {size: 1Gi, reclaimPolicy: Delete}}";

    @RegisterExtension
    static final Stage stage = new Stage();

    @Test
    void anAppendOnlyFileThatWouldNotFitIsHeld() {
        // Or these keys would take next to no room on the disk.
        TestCluster cluster = stage.fresh("""
                {shards: 1, replicas: 1, config: {rdbcompression: no}, resources: {limits: {ephemeral-storage: 50Mi}}}""");
        Keys keys = new Keys("big", 1000, 80_000);
        keys.write(cluster);
        Keys.awaitCopied(cluster, 0);
        List<String> uids = Lifecycle.podUids(cluster);

        cluster.edit("{config: {appendonly: yes}}");
        cluster.awaitStalled("DiskTooSmall");
        assertLive(cluster, "appendonly", "no");

        cluster.edit("{config: {appendonly: null}}");
        cluster.awaitReady();
        assertThat(cluster.members())
                .extracting(member -> member.info("aof_rewrites"))
                .containsOnly("0");
        assertThat(Lifecycle.podUids(cluster)).isEqualTo(uids);
        keys.assertKept(cluster);
    }

    // A cluster each, because the kubelet waits longer after each crash of one pod.
    @ParameterizedTest(name = "{0} is cut to {1} bytes")
    @CsvSource({"nodes.conf, 60", "nodes.conf, 0", "dump.rdb, 300"})
    void aReplicasDamagedFileIsSetAside(String file, int bytes) {
        stage.needsSandbox();
        TestCluster cluster = stage.fresh(SPEC);
        Member primary = cluster.primary(0);
        Member replica = cluster.replica(0);
        Keys.FEW.write(cluster);
        Keys.awaitCopied(cluster, 0);
        replica.call("SAVE");

        Lifecycle.restartBy(replica, () -> {
            replica.signal(STOP);
            replica.shell("truncate -s %d /data/%s".formatted(bytes, file));
            replica.signal(KILL);
        });

        assertThat(List.of(cluster.primary(0), cluster.replica(0))).containsExactly(primary, replica);
        Keys.FEW.assertKept(cluster);
        primary.call("SET", "after", "value");
        Keys.awaitCopied(cluster, 0);
        assertThat(replica.shell("find /data/set-aside -type f")).contains(file);
        assertOldIdsForgotten(cluster);
    }

    @Test
    void aPrimaryThatCannotSaveHandsOver() {
        TestCluster cluster = stage.fresh(SPEC);
        Member failing = cluster.primary(0);
        Member replica = cluster.replica(0);
        Keys.FEW.write(cluster);

        // A snapshot is renamed into place, and cannot replace a directory.
        failing.shell("rm -f /data/dump.rdb && mkdir -p /data/dump.rdb/in-the-way");
        failing.call("BGSAVE");

        assertThat(cluster.awaitStalled("DiskFailing")).contains(failing.pod());
        Waiting.upTo(Duration.ofMinutes(1), "the hand-over")
                .until(() -> replica.pod().equals(cluster.shard(0).primary()));
        assertThat(replica.call("SET", "after", "value")).isEqualTo("OK");
        assertThat(cluster.awaitStalled("DiskFailing")).contains(failing.pod());

        failing.shell("rm -r /data/dump.rdb");
        cluster.awaitReady();
        assertThat(failing.info("rdb_last_bgsave_status")).isEqualTo("ok");
        Keys.FEW.assertKept(cluster);
        Keys.awaitCopied(cluster, 0);
    }
}
