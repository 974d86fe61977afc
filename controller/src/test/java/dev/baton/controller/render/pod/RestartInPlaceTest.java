package dev.baton.controller.render.pod;

import static dev.baton.controller.fixture.LocalCluster.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.baton.acl.AclFile;
import dev.baton.acl.Credentials;
import dev.baton.api.ValkeyClusterSpec;
import dev.baton.controller.fixture.LocalCluster;
import dev.baton.controller.fixture.LocalPod;
import dev.baton.controller.fixture.Rendered;
import dev.baton.controller.fixture.Specs;
import dev.baton.controller.observe.InfoReply;
import java.nio.file.Path;
import java.time.Duration;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;

/** The start script's part in a restart in place, on real servers with no volume. */
@Execution(ExecutionMode.CONCURRENT)
class RestartInPlaceTest {
    private LocalCluster cluster;
    private LocalPod primary;
    private LocalPod replica;
    private String image;

    @BeforeEach
    void aReplicaSavesAndStops(@TempDir Path directory) {
        cluster = new LocalCluster(directory);
        ValkeyClusterSpec spec = Specs.of("");
        image = spec.image();
        primary = cluster.primary(spec, Rendered.podSecret(Credentials.generate("")));
        replica = cluster.replicaOf(primary);
        primary.set("before", "1");
        eventually(() -> assertThat(replica.call("dbsize")).isEqualTo("1"));
        replica.attempt("shutdown", "save");
        eventually(() -> assertThat(replica.log()).contains("bye bye"));
    }

    @AfterEach
    void close() {
        cluster.close();
    }

    @Test
    void itResumesWithNoFullSyncAndItsFileIsThenRemoved() {
        // It may have connected anew already, when gossip first told it the primary's ports.
        int resumed =
                Integer.parseInt(InfoReply.parse(primary.call("info", "stats")).text("sync_partial_ok"));
        primary.set("meanwhile", "1");
        replica.deliver("config/start", "1 " + image);
        replica.awaitReady();

        eventually(() -> assertThat(replica.call("dbsize")).isEqualTo("2"));
        assertThat(primary.call("info", "stats")).contains("sync_full:1", "sync_partial_ok:" + (resumed + 1));
        assertThat(AclFile.startAmong(replica.call("acl", "users").lines().toList()))
                .isEqualTo(1);
        assertThat(replica.data().resolve("dump.rdb")).doesNotExist();
    }

    @Test
    void aCrashBeforeAnyProbeDoesNotLoadThatFileAgain() {
        primary.kill();
        replica.deliver("config/start", "1 " + image);
        eventually(() -> assertThat(replica.call("dbsize")).isEqualTo("1"));

        replica.kill();
        replica.start();

        replica.awaitAnswer();
        assertThat(replica.call("dbsize")).isEqualTo("0");
    }

    @Test
    void aBadSettingEndsTheContainerAndSpendsNoFile() {
        replica.deliver("config/valkey.conf", "no-such-setting 1\n");
        replica.deliver("config/start", "1 " + image);
        assertThat(replica.awaitExit()).isEqualTo(1);

        primary.kill();
        replica.mount(Rendered.podSecret(Credentials.generate("")));
        replica.start();

        eventually(() -> assertThat(replica.call("dbsize")).isEqualTo("1"));
    }

    @Test
    void aConfigForAnotherImageIsLeftToTheNextContainer() {
        replica.deliver("config/start", "1 another");
        await().during(Duration.ofSeconds(1))
                .atMost(Duration.ofMinutes(1))
                .until(() -> replica.attempt("ping").output().contains("Connection refused"));

        assertThat(replica.run("stop.sh").code()).isZero();
        replica.signal("TERM");

        assertThat(replica.awaitExit()).isEqualTo(143);
        assertThat(replica.data().resolve("dump.rdb")).exists();
    }
}
