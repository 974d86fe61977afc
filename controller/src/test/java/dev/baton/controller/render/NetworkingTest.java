package dev.baton.controller.render;

import static dev.baton.controller.fixture.LocalCluster.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.baton.acl.Command;
import dev.baton.acl.Credentials;
import dev.baton.api.ValkeyClusterSpec;
import dev.baton.controller.fixture.Authority;
import dev.baton.controller.fixture.Exit;
import dev.baton.controller.fixture.LocalCluster;
import dev.baton.controller.fixture.LocalPod;
import dev.baton.controller.fixture.Rendered;
import dev.baton.controller.fixture.Specs;
import dev.baton.controller.model.network.Certificate;
import dev.baton.controller.model.server.Slots;
import dev.baton.controller.valkey.Connection;
import dev.baton.controller.valkey.Connections;
import dev.baton.controller.valkey.Endpoint;
import dev.baton.controller.valkey.Request;
import dev.baton.controller.valkey.ValkeyException;
import java.io.IOException;
import java.net.InetAddress;
import java.net.NetworkInterface;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;

/** The pod scripts and the operator's connection, over TLS and over IPv6. */
@Execution(ExecutionMode.CONCURRENT)
class NetworkingTest {
    private static final ValkeyClusterSpec PLAIN = Specs.of("");
    private static final ValkeyClusterSpec TLS =
            Specs.of("networking: {tls: {certificates: {server: {secretName: tls}}}}");

    private final Credentials credentials = Credentials.generate("");
    private final Authority authority = new Authority();
    private final Connections connections = new Connections(cluster -> {});
    private LocalCluster cluster;

    @BeforeEach
    void prepare(@TempDir Path directory) {
        cluster = new LocalCluster(directory);
    }

    @AfterEach
    void stop() {
        cluster.close();
        connections.close();
    }

    @Test
    void theScriptsKeepAShardOverTls() {
        LocalPod first = cluster.primary(TLS, secret(new Authority(authority).issue()));
        LocalPod second = cluster.replicaOf(first);
        first.set("key", "value");

        assertThat(first.run("stop.sh")).isEqualTo(Exit.DONE);
        assertThat(first.attempt("get", "key").output()).contains("MOVED 12539 " + second.host() + ":");

        first.awaitReady();
        eventually(
                () -> assertThat(second.data().resolve("nodes.conf")).content().contains(" slave "));
        second.kill();
        second.start();
        assertThat(second.report().self().slots()).isEqualTo(Slots.ALL);
        first.call("cluster", "failover", "takeover");
        second.awaitReady();
        assertThat(second.call("dbsize")).isEqualTo("1");
    }

    @Test
    void theProbeLoadsARenewedCertificateAndThenANewAuthority() {
        LocalPod pod = cluster.primary(TLS, secret(authority.issue(Authority.keys("EC"), "other.shop.svc")));
        assertUnverified(pod.endpoint());

        pod.mount(secret(authority.issue()));
        assertServesMounted(pod);

        pod.mount(secret(new Authority().issue()));
        assertUnverified(pod.endpoint());
        assertServesMounted(pod);
    }

    // Any change to a TLS setting makes a server read its files again.
    @Test
    void aPodWithNoSocketStillReachesAServerThatHasLoadedANewAuthorityByItself() {
        LocalPod pod = cluster.primary(TLS, secret(authority.issue()));
        pod.withoutSocket();

        pod.mount(secret(new Authority().issue()));
        pod.call("config", "set", "tls-session-cache-size", "100");

        assertServesMounted(pod);
    }

    @Test
    void aPrimaryTellsNothingToAReplicaThatItCannotVerify() {
        LocalPod primary = cluster.primary(TLS, secret(authority.issue()));
        LocalPod replica = cluster.replicaOf(primary);
        primary.kill();
        replica.call("cluster", "failover", "takeover");
        primary.mount(secret(new Authority().issue()));

        primary.start();

        // It reports only once it has looked for a successor, and found none.
        assertThat(primary.report().self().slots()).isEqualTo(Slots.ALL);
    }

    @Test
    void aPodWithOnlyIpv6IsProbedAndReached() throws IOException {
        assumeIpv6();
        LocalPod pod = cluster.blankAt("::1", "2001:db8::7", PLAIN, Rendered.podSecret(credentials));
        pod.call("cluster", "addslotsrange", "0", "16383");

        pod.awaitReady();
        eventually(() -> assertThat(nodes(pod.endpoint()))
                .contains(" 2001:db8::7:" + pod.endpoint().port() + "@"));
    }

    @Test
    void aRestartedPrimaryFindsItsReplicaAtAnIpv6Address() throws IOException {
        assumeIpv6();
        LocalPod primary = cluster.primary(PLAIN, Rendered.podSecret(credentials));
        LocalPod replica = cluster.blankAt(cluster.nextIp(), "::1", PLAIN, Rendered.podSecret(credentials));
        replica.follow(primary);
        replica.awaitReady();
        eventually(() ->
                assertThat(primary.data().resolve("nodes.conf")).content().contains(" slave ", "client-ipv6=::1"));

        primary.kill();
        replica.call("cluster", "failover", "takeover");
        primary.start();

        eventually(() -> assertThat(primary.log()).contains("starting as a replica"));
    }

    private static void assumeIpv6() throws IOException {
        assumeTrue(
                NetworkInterface.getByInetAddress(InetAddress.getAllByName("::1")[0]) != null,
                "this machine has no IPv6");
    }

    private PodSecret secret(Certificate certificate) {
        return Rendered.podSecret(credentials, certificate);
    }

    private void assertServesMounted(LocalPod pod) {
        eventually(() -> {
            pod.run("ready.sh");
            assertThat(nodes(pod.endpoint())).contains("myself");
        });
        pod.awaitReady();
    }

    private void assertUnverified(Endpoint endpoint) {
        eventually(() -> assertThat(nodes(endpoint)).startsWith("its certificate cannot be verified"));
    }

    /** The reply to {@code CLUSTER NODES} on a new connection, or why there is none. */
    private String nodes(Endpoint endpoint) {
        try (Connection connection = connections.to("c", List.of(endpoint)).get(endpoint.pod())) {
            connection.open();
            return connection.send(Request.of(Command.CLUSTER_NODES)).text();
        } catch (ValkeyException e) {
            return e.reply();
        }
    }
}
