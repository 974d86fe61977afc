package dev.baton.chaos.scenarios;

import dev.baton.chaos.clients.JavaAdapter;
import dev.baton.chaos.harness.Nodes;
import dev.baton.chaos.harness.TestCluster;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What six libraries see on their default settings, and with the cures of docs/clients.md. It reports, and asserts only that no write is lost. */
class RealClients {
    private static final String BUILT = "chaos-tests/target/clients/";

    @RegisterExtension
    static final Stage stage = new Stage();

    @ParameterizedTest(name = "clients in a {0}, cured: {1}")
    @CsvSource({"restart, false", "roll, false", "drain, false", "roll, true"})
    void see(String change, boolean cured) throws IOException, InterruptedException {
        Nodes nodes = stage.nodes();
        TestCluster cluster = stage.shared("{shards: 3, replicas: 1}");
        List<ClientLibrary> libraries = new ArrayList<>();
        for (var adapter : adapters().entrySet()) {
            ProcessBuilder process = new Shell(Path.of("."))
                    .prepare(Stream.concat(Stream.of(Shell.SANDBOX, "exec"), adapter.getValue().stream())
                            .toArray(String[]::new));
            process.environment()
                    .putAll(Map.of(
                            "VALKEY_HOST",
                            "c-valkey." + cluster.namespace() + ".svc",
                            "VALKEY_PASSWORD",
                            cluster.password(),
                            "CURED",
                            String.valueOf(cured)));
            libraries.add(new ClientLibrary(adapter.getKey(), process));
            stage.afterwards(libraries.getLast()::close);
        }
        libraries.forEach(ClientLibrary::start);
        Run run = stage.underWrites(cluster);
        List<String> heardBefore = hear(cluster, run, libraries);

        if (change.equals("restart")) {
            run.disturb(() -> cluster.edit("{config: {tcp-backlog: 512}}"));
        } else if (change.equals("roll")) {
            run.disturb(() -> cluster.edit("{restartedAt: '" + Instant.now() + "'}"));
        } else {
            String node = cluster.primary(0).node();
            stage.afterwards(() -> nodes.restore(node));
            run.disturb(() -> nodes.drain(node));
        }
        run.awaitHealed();

        for (ClientLibrary library : libraries) {
            library.finish();
        }
        List<String> heardAfter = hear(cluster, run, libraries);
        List<String> rows = new ArrayList<>(List.of("%-10s %-20s %-20s %-20s %-20s %s"
                .formatted(
                        cured ? "Cured" : "In a " + change,
                        "Busy",
                        "Sparse",
                        "Idle",
                        "Blocking pop",
                        "Subscriber before, after")));
        IntStream.range(0, libraries.size())
                .forEach(i -> rows.addAll(libraries.get(i).rows(heardBefore.get(i) + ", " + heardAfter.get(i))));
        Figures.write("clients-" + change + (cured ? "-cured" : ""), rows);
        run.assertNothingLost();
    }

    /** Whether each library's subscriber gets a message that is published now. */
    private static List<String> hear(TestCluster cluster, Run run, List<ClientLibrary> libraries) {
        run.awaitWrites(750);
        List<Integer> before = libraries.stream().map(ClientLibrary::messages).toList();
        cluster.primary(0).call("PUBLISH", "news", "hello");
        run.awaitWrites(250);
        return IntStream.range(0, libraries.size())
                .mapToObj(i -> libraries.get(i).messages() > before.get(i) ? "hears" : "deaf")
                .toList();
    }

    private static Map<String, List<String>> adapters() {
        Map<String, List<String>> adapters = new LinkedHashMap<>();
        for (String library : List.of("lettuce", "jedis")) {
            adapters.put(
                    library,
                    List.of(
                            "java",
                            "-XX:+UseSerialGC",
                            "-XX:TieredStopAtLevel=1",
                            "-cp",
                            System.getProperty("java.class.path"),
                            JavaAdapter.class.getName(),
                            library));
        }
        adapters.put("ioredis", List.of("node", BUILT + "adapter.js"));
        adapters.put("go-redis", List.of(BUILT + "go-redis"));
        for (String library : List.of("redis-py", "glide")) {
            adapters.put(
                    library, List.of(BUILT + "python/bin/python", "chaos-tests/clients/python/adapter.py", library));
        }
        return adapters;
    }
}
