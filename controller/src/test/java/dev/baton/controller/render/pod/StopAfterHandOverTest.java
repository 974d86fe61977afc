package dev.baton.controller.render.pod;

import static dev.baton.controller.fixture.LocalCluster.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.baton.acl.Credentials;
import dev.baton.controller.fixture.Exit;
import dev.baton.controller.fixture.LocalCluster;
import dev.baton.controller.fixture.LocalPod;
import dev.baton.controller.fixture.Rendered;
import dev.baton.controller.fixture.Specs;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;

/** The operator can hand over before an evicted pod's stop script starts. Clients must still get their time to leave. */
@Execution(ExecutionMode.CONCURRENT)
class StopAfterHandOverTest {
    private static final Duration QUIET = Duration.ofSeconds(2);

    private LocalCluster cluster;
    private LocalPod primary;
    private LocalPod replica;

    @BeforeEach
    void formShardAndLetItsProbesAge(@TempDir Path directory) throws InterruptedException {
        cluster = new LocalCluster(directory);
        primary = cluster.primary(Specs.of(""), Rendered.podSecret(Credentials.generate("")));
        replica = cluster.replicaOf(primary);
        Thread.sleep(QUIET);
    }

    @AfterEach
    void stop() {
        cluster.close();
    }

    @Test
    void aFormerPrimaryWaitsThoughNoClientHasCalledYet() {
        handOver(primary, replica);

        assertWaitsForClients(primary);
    }

    @Test
    void soDoesOneWhoseWholeTermFellBetweenTwoProbes() {
        handOver(primary, replica);
        handOver(replica, primary);

        assertWaitsForClients(replica);
    }

    @Test
    void theOperatorsCountFromAnEarlierHandOverIsNotTrusted() {
        primary.deliver(
                "pod/quiet-since", "0 " + Instant.now().minusSeconds(600).getEpochSecond());
        handOver(primary, replica);

        assertWaitsForClients(primary);
    }

    @Test
    void failoversThatNeverEndDoNotKeepAReplicaWaiting() {
        replica.deliver("scripts/drain-seconds", "3\n");
        replica.standIn("valkey-cli", """
                "$VALKEY_BIN/valkey-cli" "$@" | sed "s/^master_replid:[0-9a-f]*/master_replid:$$/"
                """);

        assertWaitsForClients(replica);
    }

    private static void handOver(LocalPod from, LocalPod to) {
        to.call("cluster", "failover", "takeover");
        eventually(() -> assertThat(from.call("info", "replication")).contains("master_link_status:up"));
    }

    private static void assertWaitsForClients(LocalPod former) {
        long start = System.nanoTime();

        assertThat(former.run("stop.sh")).isEqualTo(Exit.DONE);

        // The script's clock counts hundredths of a second.
        assertThat(Duration.ofNanos(System.nanoTime() - start)).isGreaterThan(QUIET.minusMillis(20));
    }
}
