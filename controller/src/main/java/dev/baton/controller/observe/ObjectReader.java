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
import io.fabric8.kubernetes.api.model.networking.v1.NetworkPolicy;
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
record ObjectReader(KubernetesClient client, RecentLists recent, ClusterId cluster) {
    LiveObjects read() {
        // Whether a pod may go depends on the others, so pods are listed anew on every pass.
        var pods = Concurrently.start(() -> list(Pod.class));
        var services = recentList(Service.class);
        var endpoints = recentList(EndpointSlice.class);
        var volumes = recentList(PersistentVolumeClaim.class);
        var secrets = recentList(Secret.class);
        var configMaps = recentList(ConfigMap.class);
        var budgets = recentList(PodDisruptionBudget.class);
        var policies = recentList(NetworkPolicy.class);
        Predicate<HasMetadata> owned = it -> Metadata.isOwned(cluster, it) || Metadata.isOrphan(cluster, it);
        return new LiveObjects(
                only(pods, owned),
                only(services, owned),
                endpoints.join(),
                only(volumes, owned.or(ObjectReader::isRetained)),
                only(secrets, owned),
                only(configMaps, owned),
                only(budgets, owned),
                only(policies, owned));
    }

    private static boolean isRetained(HasMetadata volume) {
        return volume.getMetadata().getOwnerReferences().isEmpty();
    }

    private <T extends HasMetadata> CompletableFuture<List<T>> recentList(Class<T> kind) {
        return recent.get(cluster, kind, () -> list(kind));
    }

    private <T extends HasMetadata> List<T> list(Class<T> kind) {
        return client.resources(kind)
                .inNamespace(cluster.namespace())
                .withLabels(Labels.selecting(cluster))
                .list()
                .getItems();
    }

    private static <T> List<T> only(CompletableFuture<List<T>> listed, Predicate<? super T> ours) {
        return listed.join().stream().filter(ours).toList();
    }
}
