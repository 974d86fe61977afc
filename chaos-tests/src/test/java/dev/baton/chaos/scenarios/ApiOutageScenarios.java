package dev.baton.chaos.scenarios;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.baton.api.ValkeyCluster;
import dev.baton.chaos.backend.Backend;
import dev.baton.chaos.harness.Waiting;
import io.fabric8.kubernetes.client.Config;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.Callable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** An operator of its own loses the API server, behind a relay, so that other scenarios can run meanwhile. */
class ApiOutageScenarios {
    private static final Logger LOG = LoggerFactory.getLogger(ApiOutageScenarios.class);
    private static final Duration SOON = Duration.ofSeconds(30);

    private Shell shell;
    private String namespace;
    private Relay relay;
    private LocalOperator operator;

    @BeforeEach
    void startCutOffAndWithoutRights(@TempDir Path directory) throws IOException {
        assumeTrue("sandbox".equals(System.getenv("BATON_BACKEND")), "only the sandbox can run this");
        shell = new Shell(directory);
        if (shell.attempt("kubectl", "get", "crd", "valkeyclusters.valkey.baton.dev")
                        .exitCode()
                != 0) {
            shell.run(
                    "kubectl",
                    "apply",
                    "--server-side",
                    "-f",
                    Path.of("manifests/crds").toAbsolutePath().toString());
        }
        String file = shell.write("namespace.yaml", """
                {apiVersion: v1, kind: Namespace, metadata: {generateName: baton-test-}}
                """);
        namespace = shell.run("kubectl", "create", "-f", file, "-o", "jsonpath={.metadata.name}");
        kubectl("create serviceaccount baton");

        Config config = Backend.chosen().config();
        relay = new Relay(URI.create(config.getMasterUrl()));
        relay.cut();
        operator = LocalOperator.start(
                directory, relay.url(), config.getCaCertFile(), kubectl("create token baton"), namespace);
    }

    @AfterEach
    void cleanUp() throws IOException {
        if (operator != null) {
            operator.close();
            LOG.info("the operator logged:\n{}", String.join("\n", operator.log()));
        }
        if (relay != null) {
            relay.close();
        }
        if (namespace != null) {
            shell.run("kubectl", "delete", "namespace", namespace, "--wait=false");
        }
    }

    // One scenario, since each part needs the state that the last one leaves.
    @Test
    void theOperatorOutlastsTheApiServer() throws Exception {
        waitsForTheApiServerAndForItsRights();
        replacesOneSilentWatch();
        comesBackFromAPartition();

        assertThat(operator.log())
                .as("one line for each cause, and no stack trace")
                .hasSizeLessThan(20);
    }

    private void waitsForTheApiServerAndForItsRights() throws Exception {
        soon("the log says that there is no answer", () -> hasLogged("the API server does not answer"));
        assertUnwellButLeftAlone();

        relay.mend();
        // It lists clusters and backups side by side, and logs only the first refusal.
        soon("the log names a missing right", () -> hasLogged("cannot list resource \"valkey"));
        assertUnwellButLeftAlone();

        createCluster("first");
        kubectl("create rolebinding baton --clusterrole=cluster-admin --serviceaccount=" + namespace + ":baton");
        soon("it starts to work", () -> operator.passes("/healthz") && operator.hasActedOn("first"));
    }

    // Requests share the oldest connection, so the newest is a watch.
    private void replacesOneSilentWatch() throws Exception {
        relay.cutNewestAndLater();
        soon("/healthz fails for one watch", () -> !operator.passes("/healthz"));
        assertThat(operator.get("/metrics").body()).as("requests still work").contains("baton_leader 1");

        relay.mend();
        soon("that watch is back", () -> operator.passes("/healthz"));
    }

    private void comesBackFromAPartition() throws Exception {
        relay.cut();
        createCluster("missed");
        soon("/healthz fails in the partition", () -> !operator.passes("/healthz"));
        soon("it stops leading", () -> operator.get("/metrics").body().contains("baton_leader 0"));
        assertUnwellButLeftAlone();

        relay.mend();
        soon("it catches up", () -> operator.passes("/healthz") && operator.hasActedOn("missed"));
        createCluster("later");
        soon("it sees a new event", () -> operator.hasActedOn("later"));
    }

    private void assertUnwellButLeftAlone() throws Exception {
        assertThat(operator.get("/healthz").statusCode()).isEqualTo(503);
        assertThat(operator.passes("/livez")).isTrue();
        assertThat(operator.get("/metrics").body()).contains("baton_leader 0");
    }

    /** Its spec is refused, so no operator makes pods for it. */
    private void createCluster(String name) {
        kubectl("create -f " + shell.write("cluster.yaml", """
                apiVersion: %s
                kind: ValkeyCluster
                metadata: {name: %s}
                spec: {shards: 1, config: {cluster-enabled: "no"}}
                """.formatted(new ValkeyCluster().getApiVersion(), name)));
    }

    private boolean hasLogged(String text) throws IOException {
        return operator.log().stream().anyMatch(line -> line.contains(text));
    }

    private void soon(String what, Callable<Boolean> condition) {
        long began = System.nanoTime();
        Waiting.upTo(SOON, what)
                .failFast("the operator has ended", () -> !operator.process().isAlive())
                .until(condition);
        LOG.info(
                "{}: after {} ms",
                what,
                Duration.ofNanos(System.nanoTime() - began).toMillis());
    }

    private String kubectl(String words) {
        return shell.run(("kubectl -n " + namespace + " " + words).split(" ", -1));
    }
}
