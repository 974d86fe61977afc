package dev.baton.controller.observe;

import static dev.baton.controller.fixture.LocalCluster.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.baton.acl.Credentials;
import dev.baton.api.ValkeyClusterSpec;
import dev.baton.controller.fixture.Exit;
import dev.baton.controller.fixture.LocalCluster;
import dev.baton.controller.fixture.LocalPod;
import dev.baton.controller.fixture.Rendered;
import dev.baton.controller.fixture.Specs;
import dev.baton.controller.model.member.MemberId;
import dev.baton.controller.model.server.HeldServer;
import dev.baton.controller.model.server.Server;
import dev.baton.controller.model.server.Standalone;
import dev.baton.controller.model.topology.Appointments;
import dev.baton.controller.render.PodSecret;
import dev.baton.controller.render.pod.Scripts;
import dev.baton.controller.valkey.Connections;
import dev.baton.controller.valkey.Endpoint;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;

/** Real servers and scripts with cluster mode off, and what the operator reads of them. */
@Execution(ExecutionMode.CONCURRENT)
class ReplicationModeTest {

    private static final ValkeyClusterSpec SPEC = Specs.of("mode: Replication\npersistence: {size: 1Gi}");
    private static final MemberId MEMBER = Specs.CLUSTER.member(0, 0);

    private final PodSecret secret = Rendered.podSecret(Credentials.generate(""));
    private final Connections connections = new Connections(cluster -> {});
    private LocalCluster cluster;
    private LocalPod primary;
    private LocalPod replica;

    @BeforeEach
    void start(@TempDir Path directory) {
        cluster = new LocalCluster(directory);
        primary = cluster.blank(SPEC, secret);
        replica = cluster.blank(SPEC, secret);
        assertThat(primary.run("ready.sh").code()).isNotZero();
        primary.call("replicaof", "no", "one");
        primary.awaitReady();
        replica.call(
                "replicaof",
                primary.endpoint().ip(),
                String.valueOf(primary.endpoint().port()));
        replica.awaitReady();
        primary.set("key", "value");
        eventually(() -> assertThat(replica.call("get", "key")).isEqualTo("value"));
    }

    @AfterEach
    void stop() {
        cluster.close();
        connections.close();
    }

    @Test
    void aPrimaryThatRestartsEmptyServesNobodyAndFeedsNobody() {
        primary.kill();
        primary.start();
        primary.awaitAnswer();

        eventually(() -> assertThat(replica.log()).contains("WRONGPASS"));
        assertThat(up(replica).offset()).isGreaterThan(1);
        assertThat(replica.call("info", "keyspace")).contains("keys=1");
        assertThat(primary.attempt("get", "key").output()).contains("MASTERDOWN");
        assertThat(primary.attempt("set", "key", "other").output()).contains("READONLY");
        assertThat(facts(primary).files().extent()).isEqualTo(HeldServer.Extent.NONE);
    }

    @Test
    void onlyAPrimarysLastSaveCountsAsComplete() {
        String history = up(primary).history();
        for (HeldServer.Extent extent : List.of(HeldServer.Extent.COMPLETE, HeldServer.Extent.PARTIAL)) {
            primary.deliver("scripts/timings.sh", Scripts.files().get("timings.sh") + "BEFORE_SAVING=0\n");
            assertThat(primary.run("stop.sh")).isEqualTo(Exit.DONE);
            primary.signal("TERM");
            primary.awaitExit();
            primary.start();
            primary.awaitAnswer();

            eventually(() -> assertThat(facts(primary).files())
                    .returns(extent, HeldServer::extent)
                    .returns(history, HeldServer::history));
            assertThat(up(primary).history()).isEqualTo(history);
        }
    }

    @Test
    void aPromotedReplicaIsOfItsOldHistoryUntilItTakesAWrite() {
        String history = up(replica).history();
        assertThat(facts(replica).upstream())
                .contains(primary.endpoint().ip() + " " + primary.endpoint().port());

        replica.call("replicaof", "no", "one");
        assertThat(facts(replica).stillIn()).contains(history);

        replica.set("key", "other");
        assertThat(facts(replica).stillIn()).isEmpty();
    }

    @Test
    void aPrimaryStopsItsWritesOnlyOnceItHasLostBothItsReplicaAndKubernetes() throws IOException {
        assertThat(up(primary).access().lacks()).containsExactly(Appointments.NO_FENCE);
        AtomicInteger calls = new AtomicInteger();
        try (ServerSocket kubernetes = new ServerSocket(0, 5, InetAddress.getLoopbackAddress())) {
            Thread.ofPlatform().daemon().start(() -> hangUpOnAll(kubernetes, calls));
            primary.kill();
            primary.reachKubernetesAt(kubernetes.getLocalPort());
            replica.kill();
            primary.start();
            eventually(() -> primary.call("replicaof", "no", "one"));

            eventually(() -> assertThat(calls).hasValueGreaterThan(2));
            assertThat(up(primary).access().lacks()).isEmpty();
            primary.call("set", "key", "other");
        }

        eventually(
                () -> assertThat(primary.attempt("set", "key", "lost").output()).contains("NOREPLICAS"));
        assertThat(facts(primary).needsReplicas()).isTrue();
    }

    private static void hangUpOnAll(ServerSocket listener, AtomicInteger calls) {
        try {
            while (!listener.isClosed()) {
                listener.accept().close();
                calls.incrementAndGet();
            }
        } catch (IOException closed) {
            // The test has ended the outside world.
        }
    }

    @Test
    void aVolumeOfAClusterIsRefused() throws IOException {
        primary.kill();
        Files.writeString(primary.data().resolve("nodes.conf"), "vars currentEpoch 1");
        primary.start();

        assertThat(primary.awaitExit()).isEqualTo(1);
        assertThat(primary.log()).contains("mode Cluster");
    }

    private Standalone facts(LocalPod pod) {
        return up(pod).replication().standalone().orElseThrow();
    }

    private Server.Up up(LocalPod pod) {
        Endpoint endpoint = pod.endpoint();
        ServerReader reader = new ServerReader(
                MEMBER,
                pod.address(),
                connections.to(endpoint.pod(), List.of(endpoint)).get(endpoint.pod()),
                false);
        return (Server.Up)
                await().until(() -> ServerSurvey.of(List.of(reader)).get(MEMBER), Server.Up.class::isInstance);
    }
}
