package dev.baton.controller.act;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import dev.baton.controller.fixture.Snapshots;
import dev.baton.controller.fixture.Specs;
import io.fabric8.kubernetes.api.model.DeleteOptions;
import io.fabric8.kubernetes.api.model.Preconditions;
import io.fabric8.kubernetes.client.Config;
import io.fabric8.kubernetes.client.ConfigBuilder;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientBuilder;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** A stand-in plays the API server, because on a real one a test cannot place a change inside the operator's pass. */
class RemovePodTest {
    private final List<DeleteOptions> deletions = new CopyOnWriteArrayList<>();
    private volatile String readyNow = "True";
    private volatile String deletedAt = "null";
    private HttpServer server;
    private KubernetesClient client;

    @BeforeEach
    void start() throws IOException {
        server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        server.createContext("/api/v1/namespaces/shop/pods/c-valkey-0-1", this::answer);
        server.start();
        client = new KubernetesClientBuilder()
                .withConfig(new ConfigBuilder(Config.empty())
                        .withMasterUrl("http://127.0.0.1:" + server.getAddress().getPort())
                        .build())
                .build();
    }

    @AfterEach
    void stop() {
        client.close();
        server.stop(0);
    }

    @Test
    void aPodThatHasBecomeReadySinceItWasObservedStays() {
        readyNow = "True";

        assertThatThrownBy(this::removeAPodSeenUnready).hasMessageContaining("has just become ready");

        assertThat(deletions).isEmpty();
    }

    @Test
    void oneThatIsStillUnreadyGoesOnlyIfItDoesNotChange() {
        readyNow = "False";

        removeAPodSeenUnready();

        assertThat(deletions)
                .extracting(DeleteOptions::getPreconditions)
                .containsExactly(new Preconditions("7", "uid-1"));
    }

    @Test
    void aPodIsConfirmedAsStayingOnlyUntilItIsDeleted() {
        Api api = new Api(client, Specs.CLUSTER);
        api.confirmStaying(Snapshots.REPLICA);

        deletedAt = "\"2026-01-01T00:00:00Z\"";

        assertThatThrownBy(() -> api.confirmStaying(Snapshots.REPLICA)).hasMessageContaining("told to stop");
    }

    private void removeAPodSeenUnready() {
        new Api(client, Specs.CLUSTER).removePod(Snapshots.unready(Snapshots.REPLICA));
    }

    private void answer(HttpExchange exchange) throws IOException {
        if (exchange.getRequestMethod().equals("DELETE")) {
            deletions.add(
                    client.getKubernetesSerialization().unmarshal(exchange.getRequestBody(), DeleteOptions.class));
        }
        byte[] pod = """
                {"apiVersion": "v1", "kind": "Pod",
                 "metadata": {"name": "c-valkey-0-1", "uid": "uid-1", "resourceVersion": "7", "deletionTimestamp": %s},
                 "status": {"conditions": [{"type": "Ready", "status": "%s"}]}}
                """.formatted(deletedAt, readyNow).getBytes(UTF_8);
        try (exchange) {
            exchange.sendResponseHeaders(200, pod.length);
            exchange.getResponseBody().write(pod);
        }
    }
}
