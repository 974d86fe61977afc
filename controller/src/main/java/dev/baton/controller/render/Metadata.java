package dev.baton.controller.render;

import dev.baton.api.ValkeyCluster;
import dev.baton.controller.model.ClusterId;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.ObjectMetaBuilder;
import io.fabric8.kubernetes.api.model.OwnerReference;
import io.fabric8.kubernetes.api.model.OwnerReferenceBuilder;

/** Names, labels and ownership, which all of a cluster's objects share. */
public final class Metadata {
    private Metadata() {}

    static ObjectMetaBuilder owned(ClusterId cluster, String name) {
        return unowned(cluster, name).withOwnerReferences(owner(cluster));
    }

    static ObjectMetaBuilder unowned(ClusterId cluster, String name) {
        return new ObjectMetaBuilder()
                .withNamespace(cluster.namespace())
                .withName(name)
                .addToLabels("app.kubernetes.io/name", "valkey")
                .addToLabels("app.kubernetes.io/instance", cluster.name())
                .addToLabels("app.kubernetes.io/managed-by", "baton")
                .addToLabels(Labels.selecting(cluster));
    }

    public static OwnerReference owner(ClusterId cluster) {
        return new OwnerReferenceBuilder()
                .withApiVersion(HasMetadata.getApiVersion(ValkeyCluster.class))
                .withKind(HasMetadata.getKind(ValkeyCluster.class))
                .withName(cluster.name())
                .withUid(cluster.uid())
                .withController(true)
                .build();
    }

    public static boolean isOwned(ClusterId cluster, HasMetadata object) {
        return object.hasOwnerReferenceFor(cluster.uid());
    }

    /** Whether it belongs to a cluster of this name: this one, or a deleted one whose objects are still going. */
    public static boolean isOwnedByName(ClusterId cluster, HasMetadata object) {
        return object.getMetadata().getOwnerReferences().stream()
                .anyMatch(owner -> owner.getKind().equals(HasMetadata.getKind(ValkeyCluster.class))
                        && owner.getName().equals(cluster.name()));
    }
}
