package dev.baton.controller.render;

import static dev.baton.controller.fixture.LocalCluster.eventually;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.baton.acl.Command;
import dev.baton.acl.Credentials;
import dev.baton.acl.FullSync;
import dev.baton.acl.SystemUser;
import dev.baton.acl.UserLine;
import dev.baton.api.Networking.ClientAuth;
import dev.baton.api.ValkeyClusterSpec;
import dev.baton.controller.fixture.Authority;
import dev.baton.controller.fixture.Exit;
import dev.baton.controller.fixture.LocalCluster;
import dev.baton.controller.fixture.LocalPod;
import dev.baton.controller.fixture.Rendered;
import dev.baton.controller.fixture.Specs;
import dev.baton.controller.model.Ports;
import dev.baton.controller.model.network.Certificate;
import dev.baton.controller.model.network.Listeners;
import dev.baton.controller.model.network.Outside;
import dev.baton.controller.model.network.Wire;
import dev.baton.controller.observe.PeerAuthority;
import dev.baton.controller.valkey.Connection;
import dev.baton.controller.valkey.Connections;
import dev.baton.controller.valkey.Endpoint;
import dev.baton.controller.valkey.Request;
import dev.baton.controller.valkey.ValkeyException;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Real servers, whose scripts give them their listeners. */
@Execution(ExecutionMode.CONCURRENT)
class ListenersTest {

    private static final ValkeyClusterSpec SPEC = Specs.of("");

    private final Credentials credentials = Credentials.generate("");
    private final Certificate users = new Authority().issue();
    private LocalCluster cluster;
    private Path directory;

    @BeforeEach
    void prepare(@TempDir Path temporary) {
        directory = temporary;
        cluster = new LocalCluster(directory);
    }

    @AfterEach
    void stop() {
        cluster.close();
    }

    @Test
    void aShardTakesEveryStepThereAndBackWithNoFullSyncAndNoWrongRedirect() {
        LocalPod primary = cluster.primary(SPEC, secret(Rendered.PLAIN));
        LocalPod replica = cluster.replicaOf(primary);
        primary.set("key", "0");
        Wire wire = Rendered.PLAIN;

        for (Wire goal : List.of(
                Rendered.PEER_TLS,
                new Wire(Listeners.TLS_ONLY.with(Listeners.Clients.BOTH), Optional.of(users)),
                Rendered.PLAIN)) {
            wire = wire.admitting(goal, Instant.now());
            give(wire, primary, replica);
            for (var step = wire.toward(goal); step.isPresent(); step = wire.toward(goal)) {
                wire = step.get().result();
                give(wire, primary, replica);
            }
            // A new link shows that the port which the replica has is the right one.
            primary.call("client", "kill", "type", "replica");
            primary.call("incr", "key");
            eventually(() -> assertThat(primary.call("wait", "1", "100") + replica.call("info", "replication"))
                    .contains(
                            "master_link_status:up",
                            "master_port:" + primary.endpoint().port()));
        }

        assertThat(primary.call("info", "stats")).contains("sync_full:1\r");
        assertThat(primary.config("tls-port")).isEqualTo("0");
    }

    // One server is a step ahead of the other for as long as gossip takes.
    private void give(Wire wire, LocalPod primary, LocalPod replica) {
        for (LocalPod pod : List.of(replica, primary)) {
            pod.mount(secret(wire));
            pod.run("ready.sh");
            assertThat(pod.call("acl", "users"))
                    .contains(secret(wire).version())
                    .doesNotContain("_lacks");
            String heard = heardAt(replica);
            eventually(() -> assertThat(heardAt(replica)).isNotEqualTo(heard));
            assertThat(replica.attempt("get", "key").output().strip()).endsWith(":" + primary.local(Ports.CLIENTS));
        }
        eventually(() -> assertThat(cluster.pods())
                .allSatisfy(pod -> assertThat(pod.call("cluster", "nodes")).doesNotContain("disconnected", "fail")));
    }

    private static String heardAt(LocalPod pod) {
        return pod.call("cluster", "info").replaceFirst("(?s).*cluster_stats_messages_ping_received:(\\d+).*", "$1");
    }

    @Test
    void aStrangerJoinsOnlyWithoutTls() {
        LocalPod closed = cluster.primary(SPEC, secret(Rendered.PEER_TLS));
        LocalPod open = cluster.blank(SPEC, secret(Rendered.PLAIN));
        LocalPod plain = cluster.blank(SPEC, secret(Rendered.PLAIN));
        // It trusts the cluster, and so gets as far as presenting its own certificate.
        Certificate own = PeerAuthority.issue(Specs.CLUSTER, Instant.now());
        LocalPod signed = cluster.blank(
                SPEC,
                secret(new Wire(
                        Rendered.PEER_TLS.listeners(),
                        Optional.of(own.trusting(own.authorities()
                                + Rendered.PEER_TLS.certificate().orElseThrow().authorities())))));

        plain.meet(closed);
        signed.meet(closed);
        plain.meet(open);

        eventually(() -> assertThat(open.call("cluster", "info")).contains("cluster_known_nodes:2"));
        eventually(() -> assertThat(signed.call("cluster", "info")).contains("cluster_known_nodes:1"));
        eventually(() -> assertThat(plain.call("cluster", "info")).contains("cluster_known_nodes:2"));
        assertThat(closed.call("cluster", "nodes")).hasLineCount(1);
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aListenerAtADeadPrimarysAddressHearsAPasswordOnlyWithoutTls(boolean tls) throws IOException {
        LocalPod primary = cluster.primary(SPEC, secret(tls ? Rendered.PEER_TLS : Rendered.PLAIN));
        cluster.replicaOf(primary);
        Endpoint endpoint = primary.endpoint();
        primary.kill();
        String heard = "";

        try (ServerSocket listener = listen(endpoint);
                Connections connections = new Connections(name -> {})) {
            heard += overhear(listener);
            cluster.close();
            var call = CompletableFuture.runAsync(() ->
                    assertThatThrownBy(connections.to("c", List.of(endpoint)).get(endpoint.pod())::open));
            heard += overhear(listener);
            call.join();
        }

        for (SystemUser user : List.of(SystemUser.REPLICATION, SystemUser.OPERATOR)) {
            assertThat(heard.contains(credentials.of(user).reveal()))
                    .as(user.username())
                    .isEqualTo(!tls);
        }
        assertThat(heard).isNotEmpty();
    }

    private static ServerSocket listen(Endpoint endpoint) {
        return await().ignoreExceptions()
                .until(
                        () -> new ServerSocket(endpoint.port(), 1, InetAddress.getAllByName(endpoint.ip())[0]),
                        ServerSocket::isBound);
    }

    /** All that the next caller says, if its first words are answered as a server would. */
    private static String overhear(ServerSocket listener) throws IOException {
        listener.setSoTimeout(60_000);
        StringBuilder heard = new StringBuilder();
        try (Socket caller = listener.accept()) {
            byte[] buffer = new byte[8192];
            for (int turn = 0, count;
                    turn < 2 && (count = caller.getInputStream().read(buffer)) > 0;
                    turn++) {
                heard.append(new String(buffer, 0, count, ISO_8859_1));
                caller.getOutputStream().write("+PONG\r\n".getBytes(ISO_8859_1));
                caller.shutdownOutput();
            }
        } catch (java.net.SocketException hungUp) {
            return heard.toString();
        }
        return heard.toString();
    }

    @Test
    void refusingPlaintextEndsPlainConnectionsAndKeepsTheOthers() throws IOException, ValkeyException {
        Wire both = new Wire(Listeners.TLS_ONLY.with(Listeners.Clients.BOTH), Optional.of(users));
        LocalPod pod = cluster.primary(SPEC, secret(both));
        try (Socket plain = new Socket(pod.endpoint().ip(), pod.local(Ports.CLIENTS));
                Connections connections = new Connections(name -> {})) {
            Connection secured = connections
                    .to("c", List.of(pod.endpoint()))
                    .get(pod.endpoint().pod());
            secured.open();

            pod.mount(secret(new Wire(both.listeners().with(Listeners.Clients.TLS_ON_6380), both.certificate())));
            pod.awaitReady();

            plain.setSoTimeout(60_000);
            assertThat(plain.getInputStream().read()).isEqualTo(-1);
            assertThat(pod.dial(Ports.CLIENTS, "ping").output()).contains("refused");
            assertThat(secured.send(Request.of(Command.CLUSTER_NODES)).text()).contains("myself");
        }
    }

    @Test
    void aClientsCertificateNamesItsUser() throws IOException {
        Listeners asking =
                Listeners.TLS_ONLY.with(new ClientAuth(ClientAuth.Mode.REQUIRED, ClientAuth.CertificateUser.CN));
        LocalPod pod = cluster.primary(
                SPEC,
                new PodSecret(
                        credentials,
                        List.of(
                                UserLine.unrestricted(Rendered.APP),
                                new UserLine("valkey", List.of("on"), List.of("+acl|whoami"))),
                        1,
                        FullSync.SINGLE_CHANNEL,
                        Specs.CLUSTER,
                        new Wire(asking, Optional.of(users)),
                        Map.of()));
        cluster.replicaOf(pod);
        String chain =
                Files.writeString(directory.resolve("chain"), users.chain()).toString();
        String key = Files.writeString(directory.resolve("key"), users.key()).toString();

        assertThat(pod.dial(Ports.CLIENTS, "--tls", "--insecure", "--cert", chain, "--key", key, "acl", "whoami")
                        .output())
                .isEqualTo("valkey\n");
        assertThat(pod.dial(Ports.CLIENTS, "--tls", "--insecure", "ping").output())
                .doesNotContain("NOAUTH", "PONG");
        assertThat(pod.run("stop.sh")).isEqualTo(Exit.DONE);
        assertThat(pod.call("role")).startsWith("slave");
    }

    @Test
    void aServerAnnouncesItsOwnOutsideAddressAndStartsWithIt() {
        Wire outside =
                new Wire(Rendered.PEER_TLS.listeners().with(Listeners.Naming.OUTSIDE), Rendered.PEER_TLS.certificate());
        LocalPod primary = cluster.primary(
                SPEC,
                new PodSecret(
                        credentials,
                        List.of(UserLine.unrestricted(Rendered.APP)),
                        1,
                        FullSync.SINGLE_CHANNEL,
                        Specs.CLUSTER,
                        outside,
                        Map.of(
                                "c-valkey-0-0",
                                new Outside.NodePorts("192.0.2.1", Map.of(Ports.CLIENTS, 30001, Ports.TLS, 30002)))));
        LocalPod replica = cluster.replicaOf(primary);

        eventually(() -> assertThat(replica.attempt("get", "key").output()).contains("MOVED 12539 192.0.2.1:30001"));
        assertThat(replica.config("cluster-announce-hostname")).isEqualTo(replica.host());
    }

    @Test
    void aSocketThatTheSpecAsksForStillLeadsToTheServer() {
        LocalPod pod = cluster.primary(
                Specs.withConfig(
                        Map.of("unixsocket", directory.resolve("my sock").toString())),
                secret(Rendered.PEER_TLS));

        assertThat(pod.dial(1, "-s", directory.resolve("my sock").toString(), "ping")
                        .output())
                .contains("NOAUTH");
    }

    private PodSecret secret(Wire wire) {
        return Rendered.podSecret(credentials, wire);
    }
}
