package dev.baton.controller.render.pod;

import static dev.baton.controller.fixture.LocalCluster.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.baton.acl.Credentials;
import dev.baton.acl.FullSync;
import dev.baton.acl.UserLine;
import dev.baton.controller.fixture.LocalCluster;
import dev.baton.controller.fixture.LocalPod;
import dev.baton.controller.fixture.Rendered;
import dev.baton.controller.fixture.Specs;
import dev.baton.controller.model.desired.Limits;
import dev.baton.controller.model.desired.Settings;
import dev.baton.controller.render.PodSecret;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;

/** The start script, on files that would cost keys if a server simply loaded them. */
@Execution(ExecutionMode.CONCURRENT)
class StartOnOddFilesTest {
    private static final String ON_VOLUMES = "persistence: {size: 1Gi}\n";

    private final PodSecret secret = Rendered.podSecret(Credentials.generate(""));
    private LocalCluster cluster;

    @BeforeEach
    void prepare(@TempDir Path directory) {
        cluster = new LocalCluster(directory);
    }

    @AfterEach
    void stop() {
        cluster.close();
    }

    @Test
    void transactionsAreReplayedWhateverTheDefaultUserMayDo() {
        LocalPod pod = cluster.primary(Specs.of(ON_VOLUMES + "config: {appendonly: yes}"), secret);
        // A script's writes are logged as a transaction.
        eventually(() -> pod.call(
                "eval", "server.call('set', '{a}1', 1) return server.call('set', '{a}2', 2)", "2", "{a}1", "{a}2"));
        pod.kill();
        UserLine reader = new UserLine(
                "default", UserLine.unrestricted(Rendered.APP).access(), List.of("~*", "+@all", "-@write"));
        pod.mount(new PodSecret(
                secret.credentials(),
                List.of(reader),
                2,
                FullSync.SINGLE_CHANNEL,
                Specs.CLUSTER,
                secret.wire(),
                Map.of()));
        pod.startReleased();
        pod.awaitReady();

        assertThat(pod.call("dbsize")).isEqualTo("2");
        assertThat(pod.attempt("set", "key", "value").output()).contains("NOPERM");
    }

    @Test
    void aReplicaThatFailedToApplyAWriteStaysUnreadyUntilItsFilesAreSetAside() {
        LocalPod primary = cluster.primary(Specs.of(ON_VOLUMES), secret);
        LocalPod replica = divergedReplicaOf(primary);

        assertThat(replica.run("ready.sh").output()).contains("failed to apply");
        replica.call("save");
        replica.kill();
        replica.mount(secret);
        replica.start();
        eventually(() -> assertThat(replica.call("info", "replication"))
                .contains("master_link_status:up", "slave_priority:1\r"));
        assertThat(replica.run("ready.sh").output()).contains("failed to apply");

        replica.kill();
        replica.deliver("pod/set-aside", "uid");
        replica.start();
        replica.awaitAnswer();
        replica.follow(primary);
        replica.awaitReady();
        assertThat(replica.call("dbsize")).isEqualTo(primary.call("dbsize"));
    }

    @Test
    void aPrimarysOwnErrorsAreClearedBeforeTheyCanPassForLostWrites() {
        LocalPod primary = cluster.primary(Specs.of(ON_VOLUMES), secret);
        LocalPod replica = divergedReplicaOf(primary);
        replica.call("cluster", "failover", "takeover");

        replica.awaitReady();

        assertThat(replica.call("info", "stats")).contains("unexpected_error_replies:0");
    }

    @Test
    void keysWithoutAnIdAreNotServedUntilTheOperatorHasThemSetAside() throws IOException {
        LocalPod pod = cluster.primary(Specs.of(ON_VOLUMES), secret);
        pod.set("key", "value");
        pod.call("save");
        pod.kill();
        Files.writeString(pod.data().resolve("nodes.conf"), "");

        assertThat(pod.run("start.sh").output()).contains("nodes.conf is damaged");

        pod.deliver("pod/set-aside", "uid");
        pod.start();
        pod.awaitAnswer();
        assertThat(pod.call("dbsize")).isEqualTo("0");
        assertThat(pod.data().resolve("set-aside/dump.rdb")).exists();
        String id = pod.call("cluster", "myid");
        pod.kill();
        pod.start();
        eventually(() -> assertThat(pod.call("cluster", "myid"))
                .as("its id after a second start")
                .isEqualTo(id));
    }

    @Test
    void aMapThatIsCutAtTheEndOfALineIsRefusedToo() throws IOException {
        LocalPod primary = cluster.primary(Specs.of(ON_VOLUMES), secret);
        cluster.replicaOf(primary);
        primary.kill();
        Path map = primary.data().resolve("nodes.conf");
        Files.write(
                map,
                Files.readAllLines(map).stream()
                        .filter(line -> line.contains("myself"))
                        .toList());

        assertThat(primary.run("start.sh").output()).contains("nodes.conf is damaged");
    }

    @Test
    void aCopyKeepsItsKeysAndRolesUnderNewIdsAndKnowsNoOldAddress() {
        LocalPod primary = cluster.primary(Specs.of(ON_VOLUMES), secret);
        LocalPod copy = cluster.replicaOf(primary);
        primary.set("key", "value");
        eventually(() -> assertThat(copy.call("dbsize")).isEqualTo("1"));
        String id = copy.call("cluster", "myid");
        String primaryId = primary.call("cluster", "myid");
        copy.call("save");
        copy.kill();
        copy.deliver("scripts/volume-tag", "0123abcd\n");

        copy.start();

        eventually(() -> assertThat(copy.call("dbsize")).isEqualTo("1"));
        assertThat(copy.call("cluster", "myid")).isEqualTo("0123abcd" + id.substring(8));
        assertThat(copy.data().resolve("nodes.conf"))
                .content()
                .contains("myself,slave 0123abcd" + primaryId.substring(8), "0-16383")
                .doesNotContain(
                        id, primaryId, primary.address(), primary.endpoint().ip() + ":");
    }

    @Test
    void theDefaultMaxmemoryFollowsTheContainersRealLimit() {
        LocalPod pod = cluster.primary(Specs.of(""), secret);
        pod.kill();
        pod.deliver("cgroup/memory.max", "1000000000\n");
        pod.startReleased();

        eventually(() -> assertThat(pod.config("maxmemory"))
                .isEqualTo(String.valueOf(
                        Settings.NONE.maxmemory(new Limits(OptionalLong.of(1_000_000_000), OptionalLong.empty())))));
    }

    @Test
    void anOlderServerIsNeverShownThePassword() {
        LocalPod pod = cluster.primary(Specs.of(""), secret);
        pod.kill();
        pod.standIn("valkey-server", "echo Server v=7.2.8 sha=0; [ $1 = --version ] || echo started");

        assertThat(pod.run("start.sh").output())
                .contains("needs Valkey 8.0 or later", "v=7.2.8")
                .doesNotContain("started");
    }

    private LocalPod divergedReplicaOf(LocalPod primary) {
        LocalPod replica = cluster.replicaOf(primary);
        replica.kill();
        replica.deliver("config/live.conf", "rename-command lpush \"\"\n");
        replica.start();
        replica.awaitReady();
        eventually(() -> primary.call("lpush", "list", "item"));
        eventually(() -> assertThat(replica.call("info", "stats")).containsPattern("unexpected_error_replies:[1-9]"));
        return replica;
    }
}
