package dev.baton.controller.kube;

import dev.baton.api.ValkeyCluster;
import dev.baton.controller.model.ClusterId;
import dev.baton.controller.model.member.Annotation;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.ObjectMeta;
import io.fabric8.kubernetes.api.model.ObjectMetaBuilder;
import io.fabric8.kubernetes.api.model.OwnerReference;
import io.fabric8.kubernetes.api.model.OwnerReferenceBuilder;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.client.utils.KubernetesSerialization;
import java.util.Optional;

/** Names, labels and ownership, which all of a cluster's objects share. */
public final class Metadata {
    /** Argo CD takes an object with this label and no owner for its own, and prunes it. */
    public static final String INSTANCE = "app.kubernetes.io/instance";

    private static final String MANAGED_BY = "app.kubernetes.io/managed-by";

    private Metadata() {}

    public static ObjectMetaBuilder owned(ClusterId cluster, String name) {
        return unowned(cluster, name).addToLabels(INSTANCE, cluster.name()).withOwnerReferences(owner(cluster));
    }

    public static ObjectMetaBuilder unowned(ClusterId cluster, String name) {
        return named(cluster, name)
                .addToLabels("app.kubernetes.io/name", "valkey")
                .addToLabels(MANAGED_BY, "baton")
                .addToLabels(Labels.selecting(cluster));
    }

    public static ObjectMetaBuilder named(ClusterId cluster, String name) {
        return new ObjectMetaBuilder().withNamespace(cluster.namespace()).withName(name);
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

    /** Whether Baton made it for a cluster of this name, and nothing controls it. A copy of a member's pod is none. */
    public static boolean isOrphan(ClusterId cluster, HasMetadata object) {
        ObjectMeta metadata = object.getMetadata();
        return "baton".equals(metadata.getLabels().get(MANAGED_BY))
                && metadata.getName().startsWith(cluster.service())
                && (!(object instanceof Pod) || Labels.member(cluster, object).isPresent())
                && metadata.getOwnerReferences().stream().noneMatch(it -> Boolean.TRUE.equals(it.getController()));
    }

    public static HasMetadata adopted(ClusterId cluster, HasMetadata orphan) {
        HasMetadata adopted = new KubernetesSerialization().clone(orphan);
        adopted.setMetadata(
                orphan.getMetadata().edit().addToOwnerReferences(owner(cluster)).build());
        return adopted;
    }

    /** Whether it belongs to a cluster of this name: this one, or a deleted one whose objects are still going. */
    public static boolean isOwnedByName(ClusterId cluster, HasMetadata object) {
        return object.getMetadata().getOwnerReferences().stream()
                .anyMatch(owner -> owner.getKind().equals(HasMetadata.getKind(ValkeyCluster.class))
                        && owner.getName().equals(cluster.name()));
    }

    public static <T> Optional<T> read(Annotation<T> annotation, HasMetadata object) {
        return annotation.in(object.getMetadata().getAnnotations());
    }

    /** Annotates an object that has yet to be created. */
    public static void write(HasMetadata object, Annotation.Change change) {
        var annotations = object.getMetadata().getAnnotations();
        change.text().ifPresent(text -> annotations.put(change.annotation().key(), text));
    }
}
