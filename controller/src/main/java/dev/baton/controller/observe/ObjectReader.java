package dev.baton.controller.observe;

import dev.baton.controller.kube.Labels;
import dev.baton.controller.kube.LiveObjects;
import dev.baton.controller.kube.Metadata;
import dev.baton.controller.model.ClusterId;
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
import java.util.concurrent.CompletableFuture;
import java.util.function.Predicate;

/**
 * Reads a cluster's objects from the API server and not from a watch's cache: a pass must see what the pass
 * before it did. An object that has the cluster's label but another owner is left out. One that Baton made and that
 * has no owner is the cluster's: a restore, or a deletion that orphans, leaves them so.
 */
final class ObjectReader {
    private ObjectReader() {}

    static LiveObjects read(KubernetesClient client, RecentLists recent, ClusterId cluster) {
        // Whether a pod may go depends on the others, so pods are listed anew on every pass.
        var pods = Concurrently.start(() -> list(client, cluster, Pod.class));
        var services = list(client, recent, cluster, Service.class);
        var endpoints = list(client, recent, cluster, EndpointSlice.class);
        var volumes = list(client, recent, cluster, PersistentVolumeClaim.class);
        var secrets = list(client, recent, cluster, Secret.class);
        var configMaps = list(client, recent, cluster, ConfigMap.class);
        var budgets = list(client, recent, cluster, PodDisruptionBudget.class);
        Predicate<HasMetadata> owned =
                object -> Metadata.isOwned(cluster, object) || Metadata.isOrphan(cluster, object);
        return new LiveObjects(
                only(pods, owned),
                only(services, owned),
                endpoints.join(),
                only(volumes, owned.or(ObjectReader::isRetained)),
                only(secrets, owned),
                only(configMaps, owned),
                only(budgets, owned));
    }

    private static boolean isRetained(HasMetadata volume) {
        return volume.getMetadata().getOwnerReferences().isEmpty();
    }

    private static <T extends HasMetadata> CompletableFuture<List<T>> list(
            KubernetesClient client, RecentLists recent, ClusterId cluster, Class<T> kind) {
        return recent.get(cluster, kind, () -> list(client, cluster, kind));
    }

    private static <T extends HasMetadata> List<T> list(KubernetesClient client, ClusterId cluster, Class<T> kind) {
        return client.resources(kind)
                .inNamespace(cluster.namespace())
                .withLabels(Labels.selecting(cluster))
                .list()
                .getItems();
    }

    private static <T extends HasMetadata> List<T> only(
            CompletableFuture<List<T>> listed, Predicate<HasMetadata> ours) {
        return listed.join().stream().filter(ours).toList();
    }
}
