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
import io.lettuce.core.RedisClient;
import io.lettuce.core.RedisURI;
import io.lettuce.core.api.sync.RedisCommands;
import java.nio.file.Path;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;

/** A stop script whose call fails must not take its server for gone. */
@Execution(ExecutionMode.CONCURRENT)
class StopWithoutAnswerTest {
    private LocalCluster cluster;
    private LocalPod primary;
    private LocalPod replica;

    @BeforeEach
    void createCluster(@TempDir Path directory) {
        cluster = new LocalCluster(directory);
    }

    @AfterEach
    void stop() {
        cluster.close();
    }

    @Test
    void aPrimaryWithTooManyClientsHandsOverOnceItHasRoom() throws InterruptedException {
        formShard("");
        RedisURI uri = RedisURI.Builder.redis(
                        primary.endpoint().ip(),
                        Integer.parseInt(primary.call("config", "get", "port")
                                .lines()
                                .toList()
                                .getLast()))
                .withPassword(Rendered.APP.reveal().toCharArray())
                .build();
        try (RedisClient client = RedisClient.create(uri)) {
            // A new connection could not raise the limit again.
            RedisCommands<String, String> held = client.connect().sync();
            assertThat(held.configSet("maxclients", "1")).isEqualTo("OK");
            CompletableFuture<Exit> stop = primary.begin("stop.sh");
            Thread.sleep(2000);

            assertThat(held.configSet("maxclients", "100")).isEqualTo("OK");

            assertHandsOver(stop);
        }
    }

    @Test
    void anErrorThatLastsLeavesAPrimaryWithAVolumeTimeToSave() {
        formShard("persistence: {size: 1Gi}");
        primary.call("acl", "setuser", "_pod", "off");

        assertThat(primary.begin("stop.sh")).succeedsWithin(40, SECONDS).isEqualTo(Exit.DONE);
    }

    @Test
    void soDoesAReplicaThatIsStoppingToo() {
        formShard("persistence: {size: 1Gi}");
        replica.call("config", "set", "replica-priority", "0");

        assertThat(primary.begin("stop.sh")).succeedsWithin(40, SECONDS).isEqualTo(Exit.DONE);

        assertThat(primary.call("role")).startsWith("master");
        assertThat(primary.config("shutdown-timeout"))
                .as("its time to catch up")
                .isEqualTo("10");
    }

    @Test
    void andOneThatIsSilentIsNotWaitedForAtShutdownEither() {
        formShard("persistence: {size: 1Gi}");
        replica.signal("STOP");

        assertThat(primary.begin("stop.sh")).succeedsWithin(40, SECONDS).isEqualTo(Exit.DONE);

        assertThat(primary.config("shutdown-timeout")).isEqualTo("2");
    }

    @Test
    void aPrimaryWithNoReplicaWaitsToLearnThatItsAppendOnlyFileIsOld() throws InterruptedException {
        primary = cluster.primary(
                Specs.of("replicas: 0\npersistence: {size: 1Gi}\nconfig: {appendonly: yes}"),
                Rendered.podSecret(Credentials.generate("")));
        primary.call("config", "set", "appendonly", "no");
        primary.set("key", "only in the snapshot");
        primary.call("acl", "setuser", "_pod", "off");
        CompletableFuture<Exit> stop = primary.begin("stop.sh");
        refuseScriptsBriefly();
        assertThat(stop).succeedsWithin(40, SECONDS).isEqualTo(Exit.DONE);

        primary.call("save");
        primary.kill();
        primary.start();

        eventually(() -> primary.call("get", "key"));
        assertThat(primary.call("get", "key")).isEqualTo("only in the snapshot");
    }

    @Test
    void aPrimaryWithNoReplicaOtherwiseHasNothingToWaitFor() {
        primary = cluster.primary(
                Specs.of("replicas: 0\npersistence: {size: 1Gi}"), Rendered.podSecret(Credentials.generate("")));
        primary.call("acl", "setuser", "_pod", "off");

        Path asked = primary.data().resolve("asked");
        primary.standIn("sleep", ": >" + asked + "\n");

        assertThat(primary.begin("stop.sh")).succeedsWithin(40, SECONDS).isEqualTo(Exit.DONE);
        assertThat(asked).as("the mark of a wait").doesNotExist();
    }

    @Test
    void aPrimaryWithNoVolumeStaysUntilItIsHandedOver() throws InterruptedException {
        formShard("");
        primary.call("acl", "setuser", "_pod", "off");
        CompletableFuture<Exit> stop = primary.begin("stop.sh");
        // Longer than the 15 s that an error is given to pass.
        Thread.sleep(18_000);
        assertThat(stop).isNotDone();

        replica.call("cluster", "failover", "takeover");

        assertHandsOver(stop);
    }

    @Test
    void aPrimaryHandsOverInAnImageThatLacksTimeout() {
        formShard("");
        primary.standIn("timeout", "exit 127\n");

        assertHandsOver(primary.begin("stop.sh"));
    }

    private void formShard(String spec) {
        primary = cluster.primary(Specs.of(spec), Rendered.podSecret(Credentials.generate("")));
        replica = cluster.replicaOf(primary);
    }

    private void refuseScriptsBriefly() throws InterruptedException {
        primary.call("acl", "setuser", "_pod", "off");
        Thread.sleep(2000);
        primary.call("acl", "setuser", "_pod", "on");
    }

    private void assertHandsOver(CompletableFuture<Exit> stop) {
        assertThat(stop).succeedsWithin(40, SECONDS).isEqualTo(Exit.DONE);
        assertThat(primary.call("role")).startsWith("slave");
    }
}
