package dev.baton.chaos.scenarios;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;

/** The packaged operator as a process on this machine, which watches one namespace and has its lease there. */
record LocalOperator(Process process, int port, Path logFile, HttpClient http) implements AutoCloseable {

    static LocalOperator start(Path directory, String server, String authority, String token, String namespace)
            throws IOException {
        Path kubeconfig =
                Files.writeString(directory.resolve("kubeconfig"), """
                apiVersion: v1
                kind: Config
                current-context: local
                clusters: [{name: local, cluster: {server: "%s", certificate-authority: "%s"}}]
                users: [{name: local, user: {token: "%s"}}]
                contexts: [{name: local, context: {cluster: local, user: local, namespace: "%s"}}]
                """.formatted(server, authority, token, namespace));
        int port = freePort();
        Path log = directory.resolve("log");
        ProcessBuilder command = new ProcessBuilder(
                        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                        "-XX:+UseSerialGC",
                        "-XX:TieredStopAtLevel=1",
                        "-jar",
                        "controller/target/baton.jar",
                        "operator",
                        "--namespaces=" + namespace,
                        "--leader-election-lease=baton",
                        "--http-port=" + port)
                .redirectErrorStream(true)
                .redirectOutput(log.toFile());
        command.environment().put("KUBECONFIG", kubeconfig.toString());
        return new LocalOperator(command.start(), port, log, HttpClient.newHttpClient());
    }

    private static int freePort() throws IOException {
        try (ServerSocket socket = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            return socket.getLocalPort();
        }
    }

    HttpResponse<String> get(String path) throws IOException, InterruptedException {
        return http.send(
                HttpRequest.newBuilder(URI.create("http://127.0.0.1:" + port + path))
                        .timeout(Duration.ofSeconds(5))
                        .build(),
                HttpResponse.BodyHandlers.ofString());
    }

    boolean passes(String probe) throws IOException, InterruptedException {
        return get(probe).statusCode() == 200;
    }

    /** By its own metrics, since another operator may write the cluster's status too. */
    boolean hasActedOn(String cluster) throws IOException, InterruptedException {
        return get("/metrics").body().contains("valkeycluster=\"" + cluster + "\"");
    }

    List<String> log() throws IOException {
        return Files.readAllLines(logFile);
    }

    @Override
    public void close() {
        http.close();
        process.destroyForcibly().onExit().join();
    }
}
