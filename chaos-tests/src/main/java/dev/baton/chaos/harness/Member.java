package dev.baton.chaos.harness;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.baton.chaos.backend.Faults;
import io.fabric8.kubernetes.client.dsl.ExecWatch;
import io.fabric8.kubernetes.client.dsl.PodResource;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;

/** A pod's server, reached by running {@code valkey-cli} in the pod as the {@code default} user. */
public record Member(TestCluster cluster, String pod) {

    // The password comes on standard input: arguments show in process lists and in the API server's audit log.
    // Only a connection that is not to the socket can follow redirects.
    private static final String CLI = """
            IFS= read -r p
            if [ -n "$BATON_SOCKET" ] && [ "$1" != -c ]; then to="-s $BATON_SOCKET"; else to=${BATON_TLS_NAME:+--tls --insecure}; fi
            VALKEYCLI_AUTH=$p REDISCLI_AUTH=$p exec valkey-cli -e --raw $to "$@"
            """;

    /** What {@code valkey-cli} printed, and whether the server accepted the command. */
    public record Reply(boolean ok, String text) {}

    /** Sends the command, and fails unless the server accepts it. */
    public String call(String... command) {
        Reply reply = attempt(cluster.password(), command);
        if (!reply.ok()) {
            throw new IllegalStateException("%s: %s: %s".formatted(pod, String.join(" ", command), reply.text()));
        }
        return reply.text();
    }

    public Reply attempt(String password, String... command) {
        return exec(
                password,
                Stream.concat(Stream.of("sh", "-c", CLI, "sh"), Stream.of(command))
                        .toArray(String[]::new));
    }

    /** Runs a shell script in the server's container, and fails unless it succeeds. */
    public String shell(String script) {
        Reply reply = exec("", "sh", "-c", "read -r _; " + script);
        if (!reply.ok()) {
            throw new IllegalStateException("%s: %s: %s".formatted(pod, script, reply.text()));
        }
        return reply.text();
    }

    public PodResource resource() {
        return cluster.client().pods().inNamespace(cluster.namespace()).withName(pod);
    }

    public String node() {
        return resource().require().getSpec().getNodeName();
    }

    public String ip() {
        return resource().require().getStatus().getPodIP();
    }

    public String uid() {
        return resource().require().getMetadata().getUid();
    }

    public void signal(Faults.Signal signal) {
        cluster.testbed().backend().faults().orElseThrow().signal(cluster.namespace(), pod, signal);
    }

    private Reply exec(String input, String... command) {
        ByteArrayOutputStream output = new ByteArrayOutputStream();
        try (ExecWatch exec = resource()
                .inContainer("server")
                .redirectingInput()
                .writingOutput(output)
                .writingError(output)
                .withReadyWaitTimeout(0)
                .exec(command)) {
            exec.getInput().write((input + "\n").getBytes(UTF_8));
            exec.getInput().flush();
            int exitCode = exec.exitCode().orTimeout(20, TimeUnit.SECONDS).join();
            return new Reply(exitCode == 0, output.toString(UTF_8).strip());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    public String config(String key) {
        return call("CONFIG", "GET", key).lines().skip(1).findFirst().orElse("");
    }

    public String info(String field) {
        return call("INFO")
                .lines()
                .filter(line -> line.startsWith(field + ":"))
                .map(line -> line.substring(field.length() + 1))
                .findFirst()
                .orElseThrow(() -> new IllegalStateException(pod + ": INFO has no " + field));
    }

    public String id() {
        return call("CLUSTER", "MYID");
    }

    /** This server's CLUSTER NODES, asked as the pod scripts do: a server that is joining refuses the default user. */
    public String nodes() {
        return shell(". /etc/baton/scripts/common.sh; bounded=; ask_self cluster nodes");
    }

    public List<String> knownIds() {
        return nodes().lines().map(line -> line.substring(0, line.indexOf(' '))).toList();
    }
}
