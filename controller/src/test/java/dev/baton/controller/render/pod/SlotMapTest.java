package dev.baton.controller.render.pod;

import static dev.baton.controller.fixture.LocalCluster.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.baton.acl.AclFile;
import dev.baton.acl.Credentials;
import dev.baton.controller.fixture.Exit;
import dev.baton.controller.fixture.LocalCluster;
import dev.baton.controller.fixture.LocalPod;
import dev.baton.controller.fixture.Rendered;
import dev.baton.controller.fixture.Specs;
import dev.baton.controller.render.PodSecret;
import java.nio.file.Path;
import java.time.Duration;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;

/** A server that starts blank shows applications its slot map only once that is worth adopting. */
@Execution(ExecutionMode.CONCURRENT)
class SlotMapTest {
    private static final Exit LEARNING = new Exit(1, "baton: still learning where the slots are\n");

    private final PodSecret secret = Rendered.podSecret(Credentials.generate(""));
    private LocalCluster cluster;
    private LocalPod server;

    @BeforeEach
    void start(@TempDir Path directory) {
        cluster = new LocalCluster(directory);
        server = cluster.blank(Specs.of(""), secret);
    }

    @AfterEach
    void stop() {
        cluster.close();
    }

    @Test
    void itIsHiddenFromTheStartAndShownOnceReady() {
        assertHidden();

        server.call("cluster", "addslotsrange", "0", "16383");
        assertThat(server.run("ready.sh"))
                .as("a map must last before it counts")
                .isEqualTo(LEARNING);
        assertHidden();

        server.awaitReady();
        assertShown();
    }

    @Test
    void hidingItHoldsUpNoKeyNoReplicaAndNoOtherClient() {
        server.call("cluster", "addslotsrange", "0", "16383");
        assertThat(server.run("ready.sh")).isEqualTo(LEARNING);

        server.set("key", "value");
        assertThat(server.call("cluster", "slots")).contains("16383");
        assertThat(server.call("acl", "users")).contains(AclFile.replicationUser(0));
        assertHidden();
    }

    @Test
    void aMapThatLacksASlotIsHiddenUntilItIsWhole() {
        LocalPod owner = ownerBesideANewShardsLeader();
        owner.call("cluster", "addslotsrange", "0", "0", "2", "16383");
        awaitKnown("2-16383");
        assertStaysHidden();

        owner.call("cluster", "addslots", "1");

        awaitShown();
    }

    @Test
    void aMapThatGivesAPodsIpIsHiddenUntilItGivesTheService() {
        LocalPod owner = ownerBesideANewShardsLeader();
        owner.call("config", "set", "cluster-announce-client-ipv4", "");
        owner.call("cluster", "addslotsrange", "0", "16383");
        awaitKnown("0-16383");
        assertStaysHidden();

        owner.call("config", "set", "cluster-announce-client-ipv4", owner.address());

        awaitShown();
    }

    @Test
    void aWholeMapOpensNothingOnAServerThatIsInNoShard() {
        LocalPod owner = cluster.primary(Specs.of(""), secret);
        server.meet(owner);
        awaitKnown("0-16383");

        assertStaysHidden();
        assertThat(server.call("acl", "users")).doesNotContain(AclFile.replicationUser(0));
    }

    @Test
    void aMapThatFallsBackHasToLastAgain() {
        LocalPod owner = cluster.primary(Specs.of(""), secret);
        server.meet(owner);
        awaitKnown("client-ipv4=" + owner.address());
        assertStaysHidden();

        owner.call("config", "set", "cluster-announce-client-ipv4", "");
        eventually(() -> assertThat(server.data().resolve("nodes.conf"))
                .content()
                .doesNotContain("client-ipv4=" + owner.address()));
        server.run("ready.sh");
        owner.call("config", "set", "cluster-announce-client-ipv4", owner.address());
        awaitKnown("client-ipv4=" + owner.address());
        server.deliver("pod/leads", "true");

        server.run("ready.sh");
        assertHidden();
        awaitShown();
    }

    @Test
    void anAclThatCannotBeLoadedIsNamedAsTheCause() {
        server.call("cluster", "addslotsrange", "0", "16383");
        server.deliver("acl/users.acl", "user broken +no-such-command\n");

        assertThat(server.run("ready.sh")).isEqualTo(new Exit(1, "baton: its ACL cannot be loaded\n"));
    }

    @Test
    void aFaultInAnotherShardDelaysReadinessButDoesNotPreventIt() {
        server.call("cluster", "addslotsrange", "0", "0", "2", "16383");
        assertThat(server.run("ready.sh")).isEqualTo(LEARNING);

        server.awaitReady();
        assertShown();
    }

    @Test
    void aServerThatRestartsWithItsMapShowsItAtOnce() {
        server.call("cluster", "addslotsrange", "0", "16383");
        server.awaitReady();

        server.kill();
        server.startReleased();
        server.awaitAnswer();

        assertShown();
    }

    @Test
    void aServerThatRestartsWithHalfAMapHidesIt() {
        server.call("cluster", "addslotsrange", "0", "0", "2", "16383");
        awaitKnown("2-16383");

        server.kill();
        server.startReleased();
        server.awaitAnswer();

        assertHidden();
    }

    // The wait for a whole map has no limit while the leader has no slots, so only the map can end it.
    private LocalPod ownerBesideANewShardsLeader() {
        LocalPod owner = cluster.blank(Specs.of(""), secret);
        server.deliver("pod/leads", "true");
        server.meet(owner);
        return owner;
    }

    private void awaitKnown(String slots) {
        eventually(
                () -> assertThat(server.data().resolve("nodes.conf")).content().contains(slots));
    }

    private void assertStaysHidden() {
        // Longer than a whole map has to last.
        await().pollInSameThread()
                .dontCatchUncaughtExceptions()
                .during(Duration.ofMillis(1500))
                .atMost(Duration.ofMinutes(1))
                .untilAsserted(() -> {
                    server.run("ready.sh");
                    assertHidden();
                });
    }

    private void awaitShown() {
        eventually(() -> {
            server.run("ready.sh");
            assertShown();
        });
    }

    private void assertHidden() {
        assertThat(server.attempt("cluster", "nodes").output()).contains("NOPERM");
    }

    private void assertShown() {
        assertThat(server.call("cluster", "nodes")).contains("16383");
    }
}
