package dev.baton.controller.render;

import dev.baton.api.Persistence;
import dev.baton.controller.kube.Labels;
import dev.baton.controller.kube.Metadata;
import dev.baton.controller.model.ClusterId;
import dev.baton.controller.model.member.MemberId;
import io.fabric8.kubernetes.api.model.PersistentVolumeClaim;
import io.fabric8.kubernetes.api.model.PersistentVolumeClaimBuilder;
import io.fabric8.kubernetes.api.model.Quantity;

/** A member's volume claim. One that is to be retained has no owner, so it outlives the cluster. */
public final class Volumes {
    private Volumes() {}

    public static PersistentVolumeClaim claim(ClusterId cluster, MemberId member, Persistence persistence) {
        var metadata = Metadata.unowned(cluster, member.name()).addToLabels(Labels.selecting(cluster, member));
        if (persistence.reclaimPolicy() == Persistence.ReclaimPolicy.DELETE) {
            metadata.withOwnerReferences(Metadata.owner(cluster));
        }
        return new PersistentVolumeClaimBuilder()
                .withMetadata(metadata.build())
                .withNewSpec()
                .withAccessModes("ReadWriteOnce")
                .withStorageClassName(persistence.storageClassName())
                .withNewResources()
                .addToRequests("storage", new Quantity(persistence.size()))
                .endResources()
                .endSpec()
                .build();
    }

    public static boolean isTrackedByGitOps(PersistentVolumeClaim claim) {
        return claim.getMetadata().getLabels().containsKey(Metadata.INSTANCE);
    }

    public static PersistentVolumeClaim untracked(PersistentVolumeClaim claim) {
        return claim.edit()
                .editMetadata()
                .removeFromLabels(Metadata.INSTANCE)
                .endMetadata()
                .build();
    }
}
