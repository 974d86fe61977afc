package dev.baton.chaos.scenarios;

import static java.util.stream.Collectors.joining;

import io.fabric8.kubernetes.api.model.Pod;
import java.io.IOException;
import java.util.List;
import java.util.regex.Pattern;

/** A real Prometheus in the sandbox's network. It scrapes the operator's pods, as the ServiceMonitor would have it. */
final class Prometheus implements AutoCloseable {
    private static final String ADDRESS = "127.0.0.1:9090";

    private final Shell shell;
    private final Process process;

    Prometheus(Shell shell, List<Pod> operators) throws IOException {
        this.shell = shell;
        String targets = operators.stream()
                .map(pod -> "'" + pod.getStatus().getPodIP() + ":8080'")
                .collect(joining(", "));
        String config = shell.write(
                "prometheus.yml",
                "scrape_configs: [{job_name: baton, scrape_interval: 1s, honor_labels: true, static_configs: [{targets: ["
                        + targets + "]}]}]");
        process = shell.prepare(
                        Shell.SANDBOX,
                        "exec",
                        "prometheus",
                        "--config.file",
                        config,
                        "--storage.tsdb.path",
                        "data",
                        "--web.listen-address",
                        ADDRESS)
                .redirectErrorStream(true)
                .redirectOutput(ProcessBuilder.Redirect.DISCARD)
                .start();
    }

    /** The value of each series that the query returns. */
    List<Double> query(String expression) {
        Shell.Result result =
                shell.attempt(Shell.SANDBOX, "exec", "promtool", "query", "instant", "http://" + ADDRESS, expression);
        return Pattern.compile("=> (\\S+) @")
                .matcher(result.output())
                .results()
                .map(value -> Double.valueOf(value.group(1)))
                .toList();
    }

    @Override
    public void close() {
        process.destroy();
        process.onExit().join();
    }
}
