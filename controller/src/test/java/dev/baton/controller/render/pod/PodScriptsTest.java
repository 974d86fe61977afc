package dev.baton.controller.render.pod;

import static dev.baton.controller.fixture.LocalCluster.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.baton.acl.AclFile;
import dev.baton.acl.Credentials;
import dev.baton.acl.SystemUser;
import dev.baton.api.ValkeyClusterSpec;
import dev.baton.controller.fixture.Exit;
import dev.baton.controller.fixture.LocalCluster;
import dev.baton.controller.fixture.LocalPod;
import dev.baton.controller.fixture.Rendered;
import dev.baton.controller.fixture.Specs;
import dev.baton.controller.render.PodSecret;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;

/** The scripts keep a shard's data with no operator. One shard has no majority, which is the harder case. */
@Execution(ExecutionMode.CONCURRENT)
class PodScriptsTest {
    private static final ValkeyClusterSpec IN_MEMORY = Specs.of("");
    private static final ValkeyClusterSpec ON_VOLUMES = Specs.of("persistence: {size: 1Gi}");

    private final PodSecret secret = Rendered.podSecret(Credentials.generate(""));
    private LocalCluster cluster;
    private LocalPod primary;
    private LocalPod replica;

    @BeforeEach
    void prepare(@TempDir Path directory) {
        cluster = new LocalCluster(directory);
    }

    @AfterEach
    void noServerHasRefusedACommand() {
        try {
            cluster.pods().forEach(pod -> assertThat(pod.call("info", "stats")).contains("acl_access_denied_cmd:0"));
        } finally {
            cluster.close();
        }
    }

    @Test
    void aBlankServerOnThePrimarysIpAcceptsNoReplica() throws IOException {
        formShard(IN_MEMORY);

        primary.kill();
        Files.delete(primary.data().resolve("nodes.conf"));
        primary.start();
        primary.awaitAnswer();
        assertUnready(primary, "not yet part of a shard");
        primary.call("acl", "log", "reset");

        eventually(() -> assertThat(primary.call("acl", "log")).contains("auth", AclFile.replicationUser(0)));
        assertThat(replica.call("dbsize")).isEqualTo("1");
    }

    @Test
    void readyMeansAPrimaryWithSlotsOrALinkedReplica() {
        primary = cluster.blank(IN_MEMORY, secret);
        assertUnready(primary, "not yet part of a shard");

        primary.call("cluster", "addslotsrange", "0", "16383");
        replica = cluster.blank(IN_MEMORY, secret);
        replica.follow(primary);
        // The primary accepts replicas only once it has been probed.
        assertUnready(replica, "not in sync with a primary");

        primary.awaitReady();
        replica.awaitReady();

        // The kubelet fails a probe that does not end.
        assertThat(runPastAFreeze("ready.sh", Duration.ofSeconds(1))).isEqualTo(Exit.DONE);

        replica.kill();
        assertUnready(replica, "the server does not answer");
        replica.start();
        replica.awaitAnswer();
    }

    @Test
    void anAclThatCannotBeLoadedDoesNotMakeAServerReady() {
        primary = cluster.blank(IN_MEMORY, secret);
        primary.deliver("acl/users.acl", "user broken +no-such-command\n");

        assertUnready(primary, "not yet part of a shard");
    }

    @Test
    void aPrimaryThatIsLoadingIsNotReady() {
        primary = cluster.primary(
                Specs.withConfig(Map.of(
                        "save",
                        "3600 1",
                        "key-load-delay",
                        100_000,
                        "loading-process-events-interval-bytes",
                        1024,
                        "rdbcompression",
                        false)),
                secret);
        String[] fill = Stream.concat(
                        Stream.of("mset"),
                        IntStream.range(0, 600).boxed().flatMap(i -> Stream.of("{slot}" + i, "x".repeat(500))))
                .toArray(String[]::new);
        eventually(() -> primary.call(fill));
        primary.call("save");

        primary.kill();
        primary.start();
        primary.deliver("pod/released-run", primary.report().token());

        assertUnready(primary, "loading its data");
    }

    @Test
    void theProbeLoadsNewPasswordsWithNoRestart() {
        formShard(IN_MEMORY);
        PodSecret changed = Rendered.podSecret(Credentials.generate(""));

        for (LocalPod pod : List.of(primary, replica)) {
            pod.mount(changed);
            eventually(() -> {
                pod.run("ready.sh");
                assertThat(AclFile.versionAmong(pod.call("acl", "users").lines().toList()))
                        .contains(changed.version());
                assertThat(pod.config("primaryauth"))
                        .isEqualTo(
                                changed.credentials().of(SystemUser.REPLICATION).reveal());
            });
        }

        // A live link would hide a wrong password.
        assertThat(primary.call("client", "kill", "type", "replica")).isEqualTo("1");
        primary.set("later", "value");
        eventually(() -> assertThat(replica.call("dbsize")).isEqualTo("2"));
    }

    @Test
    void aStoppingPrimaryHandsOver() {
        formShard(IN_MEMORY);

        assertThat(primary.run("stop.sh")).isEqualTo(Exit.DONE);

        assertThat(primary.call("role")).startsWith("slave");
        assertRolesSwapped();
    }

    @Test
    void aStoppingPrimaryThatIsBrieflyFrozenStillHandsOver() {
        formShard(IN_MEMORY);
        // Longer than the script waits for its first three answers.
        assertThat(runPastAFreeze("stop.sh", Duration.ofMillis(3500))).isEqualTo(Exit.DONE);
        assertThat(primary.call("role")).startsWith("slave");
        assertRolesSwapped();
    }

    @Test
    void aStoppingReplicaChangesNoRole() {
        formShard(IN_MEMORY);

        assertThat(replica.run("stop.sh")).isEqualTo(Exit.DONE);

        assertThat(replica.call("role")).startsWith("slave");
    }

    @Test
    void aStoppingPrimaryWaitsForAReplicaThatItDoesNotListYet() {
        primary = cluster.primary(IN_MEMORY, secret);
        primary.set("key", "value");
        replica = cluster.blank(IN_MEMORY, secret);
        CompletableFuture<Exit> stopping = primary.begin("stop.sh");
        assertThatThrownBy(() -> stopping.get(2, TimeUnit.SECONDS)).isInstanceOf(TimeoutException.class);

        replica.follow(primary);

        assertThat(stopping.join()).isEqualTo(Exit.DONE);
        assertRolesSwapped();
    }

    @Test
    void oneWithAVolumeKeepsThatTimeToSave() {
        primary = cluster.primary(ON_VOLUMES, secret);
        // The script sleeps only while it waits.
        primary.standIn("sleep", "echo waiting");

        assertThat(primary.run("stop.sh")).isEqualTo(Exit.DONE);
    }

    @Test
    void aPrimaryWithNoReplicaStopsAndStartsUnhindered() {
        primary = cluster.primary(Specs.of("replicas: 0"), secret);

        assertThat(primary.run("stop.sh")).isEqualTo(Exit.DONE);
        primary.kill();
        primary.start();

        primary.awaitReady();
    }

    private void formShard(ValkeyClusterSpec spec) {
        primary = cluster.primary(spec, secret);
        replica = cluster.replicaOf(primary);
        primary.set("key", "value");
        eventually(() -> assertThat(replica.call("dbsize")).isEqualTo("1"));
    }

    /** Runs a script of the primary's, which must not end while its server is frozen. */
    private Exit runPastAFreeze(String script, Duration freeze) {
        primary.signal("STOP");
        CompletableFuture<Exit> run = primary.begin(script);
        try {
            assertThatThrownBy(() -> run.get(freeze.toMillis(), TimeUnit.MILLISECONDS))
                    .isInstanceOf(TimeoutException.class);
        } finally {
            primary.signal("CONT");
        }
        return run.join();
    }

    private void assertRolesSwapped() {
        eventually(() -> {
            assertThat(replica.call("get", "key")).isEqualTo("value");
            assertThat(primary.call("role")).startsWith("slave");
            assertThat(primary.call("dbsize")).isEqualTo("1");
        });
    }

    private static void assertUnready(LocalPod pod, String why) {
        eventually(() -> assertThat(pod.run("ready.sh")).isEqualTo(new Exit(1, "baton: " + why + "\n")));
    }
}
