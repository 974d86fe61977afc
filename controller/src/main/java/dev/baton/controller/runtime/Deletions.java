package dev.baton.controller.runtime;

import dev.baton.api.ValkeyCluster;
import dev.baton.controller.kube.Metadata;
import dev.baton.controller.model.ClusterId;
import io.fabric8.kubernetes.api.model.ConfigMap;
import io.fabric8.kubernetes.client.KubernetesClient;
import java.util.List;

/** A deleted cluster stays for as long as someone's finalizer holds it. Clients still use it, so Baton still repairs it. */
final class Deletions {
    private static final List<String> OF_KUBERNETES = List.of("foregroundDeletion", "orphan");

    private Deletions() {}

    /** Not once Kubernetes has begun to delete or orphan its objects: Baton would put an empty cluster in their place. */
    static boolean isStillLookedAfter(KubernetesClient client, ValkeyCluster deleted) {
        ClusterId cluster = ClusterId.of(deleted);
        if (OF_KUBERNETES.stream().anyMatch(deleted::hasFinalizer)) {
            return false;
        }
        ConfigMap spec = client.configMaps()
                .inNamespace(cluster.namespace())
                .withName(cluster.specConfigMap())
                .get();
        return spec != null && Metadata.isOwned(cluster, spec);
    }
}
