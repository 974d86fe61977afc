package dev.baton.controller.cli;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import dev.baton.api.ValkeyCluster;
import io.fabric8.kubernetes.client.Config;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientBuilder;
import io.fabric8.kubernetes.client.dsl.base.PatchContext;
import io.fabric8.kubernetes.client.dsl.base.PatchType;
import java.util.Map;
import java.util.Optional;
import picocli.CommandLine.Option;

/** The options that every command shares with kubectl. */
final class Kubectl {
    /** How a result is printed. */
    enum Output {
        TEXT,
        JSON
    }

    @Option(
            names = {"-n", "--namespace"},
            description = "The namespace. Default: the context's.")
    private Optional<String> namespace = Optional.empty();

    @Option(names = "--context", description = "The kubeconfig context. Default: the current one.")
    private Optional<String> context = Optional.empty();

    @Option(
            names = {"-o", "--output"},
            description = "text or json.")
    private Output output = Output.TEXT;

    KubernetesClient connect() {
        Config config = Config.autoConfigure(context.orElse(null));
        // The client would fall back on the current context, which may be another cluster's.
        if (context.isPresent()
                && config.getContexts().stream()
                        .noneMatch(known -> known.getName().equals(context.get()))) {
            throw new UsageException("your kubeconfig has no context named " + context.get());
        }
        config.setRequestRetryBackoffLimit(1);
        config.setNamespace(namespace.orElse(requireNonNullElse(config.getNamespace(), "default")));
        return new KubernetesClientBuilder().withConfig(config).build();
    }

    Optional<String> namespace() {
        return namespace;
    }

    static ValkeyCluster cluster(KubernetesClient client, String name) {
        ValkeyCluster cluster =
                client.resources(ValkeyCluster.class).withName(name).get();
        if (cluster == null) {
            String others = client.resources(ValkeyCluster.class).list().getItems().stream()
                    .map(it -> it.getMetadata().getName())
                    .collect(joining(", "));
            throw new UsageException("namespace " + client.getNamespace() + " has no ValkeyCluster named " + name
                    + (others.isEmpty() ? ". Choose another with -n" : ". It has: " + others));
        }
        return cluster;
    }

    static void patch(KubernetesClient client, ValkeyCluster cluster, Map<String, ?> patch) {
        client.resource(cluster)
                .patch(
                        PatchContext.of(PatchType.JSON_MERGE),
                        client.getKubernetesSerialization().asJson(patch));
    }

    void print(KubernetesClient client, Object result, String text) {
        System.out.println(
                output == Output.JSON ? client.getKubernetesSerialization().asJson(result) : text);
    }
}
