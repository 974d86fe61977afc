package dev.baton.controller;

import dev.baton.controller.cli.UsageException;
import dev.baton.controller.status.Metrics;
import io.fabric8.kubernetes.client.Config;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientBuilder;
import io.javaoperatorsdk.operator.Operator;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import java.io.IOException;
import java.time.Duration;
import java.time.InstantSource;
import java.util.HashSet;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.function.BooleanSupplier;
import org.slf4j.LoggerFactory;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** {@code baton operator}. */
@Command(
        name = "operator",
        description = "Runs the operator, as the pod's account or by KUBECONFIG.",
        showDefaultValues = true)
final class OperatorCommand implements Callable<Integer> {
    private static final Duration SHUTDOWN = Duration.ofSeconds(5);
    private static final int PASSES_AT_ONCE = 16;

    /** How log lines are written. */
    enum LogFormat {
        TEXT,
        JSON
    }

    @Option(
            names = "--namespaces",
            split = ",",
            description = "Watch only these. Nodes are then not watched. Default: all.")
    private Set<String> namespaces = new HashSet<>();

    @Option(
            names = "--leader-election-lease",
            description = "Act only while holding this Lease, in the operator's own namespace.")
    private Optional<String> lease = Optional.empty();

    @Option(names = "--http-port", description = "Serve /healthz and /metrics on this port.")
    private Optional<Integer> httpPort = Optional.empty();

    @Option(names = "--max-rolling-clusters", description = "How many clusters roll at once.")
    private int maxRollingClusters = 4;

    @Option(names = "--log-format", description = "text or json.")
    private LogFormat logFormat = LogFormat.TEXT;

    @Override
    public Integer call() throws InterruptedException, IOException {
        if (maxRollingClusters < 1) {
            throw new UsageException("--max-rolling-clusters must be at least 1; to hold a roll, pause it");
        }
        if (logFormat == LogFormat.JSON) {
            System.setProperty("logback.configurationFile", "logback-json.xml");
        }
        Config config = Config.autoConfigure(null);
        // A write that is repeated later rests on a snapshot that has gone stale. The next pass decides afresh.
        config.setRequestRetryBackoffLimit(0);
        KubernetesClient client =
                new KubernetesClientBuilder().withConfig(config).build();
        Leadership leadership = new Leadership(client);
        BooleanSupplier mayAct = lease.isPresent() ? leadership : () -> true;
        PrometheusMeterRegistry registry = new PrometheusMeterRegistry(PrometheusConfig.DEFAULT);
        Gauge.builder("baton.leader", () -> mayAct.getAsBoolean() ? 1 : 0)
                .description("Whether this operator is the one that acts")
                .register(registry);

        Operator operator = new Operator(settings -> settings.withKubernetesClient(client)
                .withCloseClientOnStop(false)
                .withConcurrentReconciliationThreads(PASSES_AT_ONCE)
                .withReconciliationTerminationTimeout(SHUTDOWN));
        Watches watches = new Watches(namespaces.isEmpty() ? Watches.Scope.CLUSTER : Watches.Scope.NAMESPACES);
        operator.register(
                new ClusterReconciler(
                        client,
                        watches,
                        new RollTurns(maxRollingClusters),
                        new Metrics(registry, InstantSource.system()),
                        mayAct),
                controller -> {
                    controller.withOnUpdateFilter(Watches::isEdit);
                    if (!namespaces.isEmpty()) {
                        controller.settingNamespaces(namespaces);
                    }
                });
        Runtime.getRuntime().addShutdownHook(new Thread(() -> {
            operator.stop();
            leadership.close();
        }));
        operator.start();
        lease.ifPresent(leadership::stand);
        if (httpPort.isPresent()) {
            Probes.serve(httpPort.get(), operator.getRuntimeInfo()::allEventSourcesAreHealthy, registry::scrape);
        }
        LoggerFactory.getLogger(OperatorCommand.class)
                .info("watching ValkeyClusters in {}", namespaces.isEmpty() ? "all namespaces" : namespaces);
        Thread.currentThread().join();
        return 0;
    }
}
