package dev.baton.controller.render.pod;

import static dev.baton.controller.fixture.LocalCluster.eventually;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import dev.baton.acl.Credentials;
import dev.baton.controller.fixture.Exit;
import dev.baton.controller.fixture.LocalCluster;
import dev.baton.controller.fixture.LocalPod;
import dev.baton.controller.fixture.Rendered;
import dev.baton.controller.fixture.Specs;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;

/** A pod outlives the route to it, so that a client's next connection is refused, and not left unanswered. */
@Execution(ExecutionMode.CONCURRENT)
class StopWithdrawalTest {
    private LocalCluster cluster;
    private LocalPod primary;
    private LocalPod replica;

    @BeforeEach
    void formShard(@TempDir Path directory) {
        cluster = new LocalCluster(directory);
        primary = cluster.primary(Specs.of(""), Rendered.podSecret(Credentials.generate("")));
        replica = cluster.replicaOf(primary);
        replica.deliver("scripts/drain-seconds", "0\n");
        replica.awaitWithdrawalFor(Duration.ofMinutes(1));
    }

    @AfterEach
    void stop() {
        cluster.close();
    }

    @Test
    void aReplicaStaysUntilItsAddressRefusesAndThenASecondLonger() throws InterruptedException {
        CompletableFuture<Exit> stop = beginWaiting();
        Thread.sleep(2000);
        assertThat(stop).isNotDone();

        long withdrawn = System.nanoTime();
        replica.call("config", "set", "bind", replica.endpoint().ip());

        assertThat(stop).succeedsWithin(20, SECONDS).isEqualTo(Exit.DONE);
        assertThat(Duration.ofNanos(System.nanoTime() - withdrawn)).isGreaterThan(Duration.ofSeconds(1));
    }

    @Test
    void anAddressThatLeadsToAnotherServerIsNoReasonToStay() {
        replica.standIn("valkey-cli", """
                exec "$VALKEY_BIN/valkey-cli" $(echo "$@" | sed 's/-h %s /-h %s /')
                """.formatted(replica.address(), primary.address()));

        assertThat(replica.begin("stop.sh")).succeedsWithin(20, SECONDS).isEqualTo(Exit.DONE);
    }

    @Test
    void anAddressThatIsSilentIsNotTakenForWithdrawnButTheWaitEnds() {
        replica.awaitWithdrawalFor(Duration.ofSeconds(4));
        replica.standIn("valkey-cli", """
                case "$*" in *"-h %s "*) exec sleep 5 ;; esac
                exec "$VALKEY_BIN/valkey-cli" "$@"
                """.formatted(replica.address()));
        long start = System.nanoTime();

        assertThat(replica.begin("stop.sh")).succeedsWithin(20, SECONDS).isEqualTo(Exit.DONE);

        assertThat(Duration.ofNanos(System.nanoTime() - start)).isGreaterThan(Duration.ofMillis(3980));
    }

    @Test
    void anImageThatLacksTheClientIsNotTakenForASlowServer() {
        replica.awaitWithdrawalFor(Duration.ofSeconds(1));
        replica.standIn("valkey-cli", "exit 127\n");

        assertThat(replica.begin("stop.sh")).succeedsWithin(20, SECONDS).isEqualTo(Exit.DONE);
    }

    @Test
    void aStoppingPrimaryDoesNotPickAReplicaThatOnlyWaitsToBeWithdrawn() {
        replica.awaitWithdrawalFor(Duration.ofSeconds(8));
        CompletableFuture<Exit> replicaStops = beginWaiting();

        CompletableFuture<Exit> primaryStops = primary.begin("stop.sh");

        assertThat(replicaStops).succeedsWithin(30, SECONDS).isEqualTo(Exit.DONE);
        assertThat(primaryStops).isNotDone();
        assertThat(replica.call("info", "commandstats")).doesNotContain("cluster|failover");
        primary.kill();
        assertThat(primaryStops).succeedsWithin(30, SECONDS).isEqualTo(Exit.DONE);
    }

    @Test
    void aReplicaThatLosesItsPrimaryMeanwhileStays() throws InterruptedException {
        assertStaysWithoutItsPrimary(beginWaiting());
    }

    @Test
    void soDoesOneThatHadWaitedForItsPrimaryOnceBefore() throws InterruptedException {
        String user = replica.config("primaryuser");
        replica.call("config", "set", "primaryuser", "nobody");
        replica.call("client", "kill", "type", "master");
        CompletableFuture<Exit> stop = replica.begin("stop.sh");
        // Nearly all of the 15 s that it gives a primary to return.
        Thread.sleep(11_000);
        assertThat(replica.call("info", "replication")).doesNotContain("slave_priority:0");
        replica.call("config", "set", "primaryuser", user);
        awaitItsMark();

        assertStaysWithoutItsPrimary(stop);
    }

    @Test
    void soDoesOneWhosePrimaryCameBackOnlyAfterThatWait() throws InterruptedException {
        String user = replica.config("primaryuser");
        replica.call("config", "set", "primaryuser", "nobody");
        replica.call("client", "kill", "type", "master");
        CompletableFuture<Exit> stop = beginWaiting();
        replica.call("config", "set", "primaryuser", user);
        eventually(() -> assertThat(replica.call("info", "replication")).contains("master_link_status:up"));

        assertStaysWithoutItsPrimary(stop);
    }

    @Test
    void soDoesOneThatIsSlowToAnswer() throws InterruptedException {
        CompletableFuture<Exit> stop = beginWaiting();
        primary.kill();
        replica.call("config", "set", "bind", replica.endpoint().ip());
        Thread.sleep(3000);

        replica.signal("STOP");
        Thread.sleep(3000);
        replica.signal("CONT");

        Thread.sleep(1000);
        assertEndsOnlyWithItsServer(stop);
    }

    @Test
    void aReplicaThatIsPromotedMeanwhileHandsBack() {
        CompletableFuture<Exit> stop = beginWaiting();

        replica.call("cluster", "failover", "takeover");

        assertThat(stop).succeedsWithin(30, SECONDS).isEqualTo(Exit.DONE);
        assertThat(primary.call("info", "replication")).contains("role:master");
        assertThat(replica.call("info", "replication")).contains("role:slave");
    }

    private CompletableFuture<Exit> beginWaiting() {
        CompletableFuture<Exit> stop = replica.begin("stop.sh");
        awaitItsMark();
        return stop;
    }

    private void awaitItsMark() {
        eventually(() -> assertThat(replica.call("info", "replication")).contains("slave_priority:0"));
    }

    private void assertStaysWithoutItsPrimary(CompletableFuture<Exit> stop) throws InterruptedException {
        primary.kill();
        replica.call("config", "set", "bind", replica.endpoint().ip());

        Thread.sleep(5000);
        assertEndsOnlyWithItsServer(stop);
    }

    private void assertEndsOnlyWithItsServer(CompletableFuture<Exit> stop) {
        assertThat(stop).isNotDone();
        replica.kill();
        assertThat(stop).succeedsWithin(30, SECONDS).isEqualTo(Exit.DONE);
    }
}
