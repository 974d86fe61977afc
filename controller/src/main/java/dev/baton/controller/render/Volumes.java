package dev.baton.controller.render;

import dev.baton.api.Persistence;
import dev.baton.controller.model.ClusterId;
import dev.baton.controller.model.MemberId;
import io.fabric8.kubernetes.api.model.ObjectMetaBuilder;
import io.fabric8.kubernetes.api.model.PersistentVolumeClaim;
import io.fabric8.kubernetes.api.model.PersistentVolumeClaimBuilder;
import io.fabric8.kubernetes.api.model.Quantity;

/** A member's volume claim. One that is to be retained has no owner, so it outlives the cluster. */
public final class Volumes {
    private Volumes() {}

    public static PersistentVolumeClaim claim(ClusterId cluster, MemberId member, Persistence persistence) {
        ObjectMetaBuilder metadata = persistence.reclaimPolicy() == Persistence.ReclaimPolicy.DELETE
                ? Metadata.owned(cluster, member.name())
                : Metadata.unowned(cluster, member.name());
        return new PersistentVolumeClaimBuilder()
                .withMetadata(
                        metadata.addToLabels(Labels.selecting(cluster, member)).build())
                .withNewSpec()
                .withAccessModes("ReadWriteOnce")
                .withStorageClassName(persistence.storageClassName())
                .withNewResources()
                .addToRequests("storage", new Quantity(persistence.size()))
                .endResources()
                .endSpec()
                .build();
    }
}
