package dev.baton.controller.observe;

import dev.baton.controller.model.ClusterId;
import dev.baton.controller.render.Labels;
import dev.baton.controller.render.Metadata;
import io.fabric8.kubernetes.api.model.ConfigMap;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.PersistentVolumeClaim;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.Secret;
import io.fabric8.kubernetes.api.model.Service;
import io.fabric8.kubernetes.api.model.discovery.v1.EndpointSlice;
import io.fabric8.kubernetes.api.model.policy.v1.PodDisruptionBudget;
import io.fabric8.kubernetes.client.KubernetesClient;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Predicate;

/**
 * A cluster's Kubernetes objects, read from the API server and not from a cache: a pass must see what the pass before
 * it did. An object that has the cluster's label but another owner is left out.
 */
record LiveObjects(
        List<Pod> pods,
        List<Service> services,
        List<EndpointSlice> endpoints,
        List<PersistentVolumeClaim> volumes,
        List<Secret> secrets,
        List<ConfigMap> configMaps,
        List<PodDisruptionBudget> budgets) {

    static LiveObjects read(KubernetesClient client, ClusterId cluster) {
        Predicate<HasMetadata> owned = object -> Metadata.isOwned(cluster, object);
        var pods = list(client, cluster, Pod.class, owned);
        var services = list(client, cluster, Service.class, owned);
        var endpoints = list(client, cluster, EndpointSlice.class, object -> true);
        var volumes = list(client, cluster, PersistentVolumeClaim.class, owned.or(LiveObjects::isRetained));
        var secrets = list(client, cluster, Secret.class, owned);
        var configMaps = list(client, cluster, ConfigMap.class, owned);
        var budgets = list(client, cluster, PodDisruptionBudget.class, owned);
        return new LiveObjects(
                pods.join(),
                services.join(),
                endpoints.join(),
                volumes.join(),
                secrets.join(),
                configMaps.join(),
                budgets.join());
    }

    private static boolean isRetained(HasMetadata volume) {
        return volume.getMetadata().getOwnerReferences().isEmpty();
    }

    private static <T extends HasMetadata> CompletableFuture<List<T>> list(
            KubernetesClient client, ClusterId cluster, Class<T> kind, Predicate<HasMetadata> ours) {
        return Concurrently.start(() -> client
                .resources(kind)
                .inNamespace(cluster.namespace())
                .withLabels(Labels.selecting(cluster))
                .list()
                .getItems()
                .stream()
                .filter(ours)
                .toList());
    }

    static <T extends HasMetadata> Optional<T> named(List<T> objects, String name) {
        return objects.stream()
                .filter(object -> object.getMetadata().getName().equals(name))
                .findFirst();
    }

    /** The live counterpart of a rendered supporting object. */
    Optional<? extends HasMetadata> find(HasMetadata rendered) {
        String name = rendered.getMetadata().getName();
        return switch (rendered) {
            case Secret secret -> named(secrets, name);
            case ConfigMap map -> named(configMaps, name);
            case Service service -> named(services, name);
            default -> named(budgets, name);
        };
    }
}
