package dev.baton.controller.render.pod;

import dev.baton.controller.kube.Metadata;
import dev.baton.controller.model.backup.Order;
import dev.baton.controller.model.backup.TransferEnvironment;
import dev.baton.controller.model.member.Annotation;
import io.fabric8.kubernetes.api.model.Container;
import io.fabric8.kubernetes.api.model.EnvVar;
import io.fabric8.kubernetes.api.model.EnvVarSourceBuilder;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.Quantity;
import io.fabric8.kubernetes.api.model.ResourceRequirements;

/** The pod of a member that loads one file of a backup. Afterwards it serves like any other, and is not restarted. */
public final class LoaderPods {
    private LoaderPods() {}

    public static Pod of(Pod ordinary, Order.Fetch order, String image) {
        String restores = Annotation.RESTORES.name();
        Container fetch = TransferContainer.of(image, order, order.folder().s3())
                .addToEnv(new EnvVar(
                        TransferEnvironment.RESTORES,
                        null,
                        new EnvVarSourceBuilder()
                                .withNewFieldRef("v1", Pods.fieldOf(restores))
                                .build()))
                .withResources(
                        resources(ordinary.getSpec().getContainers().getFirst().getResources()))
                .addNewVolumeMount()
                .withName("data")
                .withMountPath("/data")
                .endVolumeMount()
                .build();
        Pod pod = ordinary.edit()
                .editSpec()
                .addToInitContainers(0, fetch)
                .editMatchingVolume(volume -> volume.getName().equals("baton-pod"))
                .editDownwardAPI()
                .addNewItem()
                .withPath(restores)
                .withNewFieldRef("v1", Pods.fieldOf(restores))
                .endItem()
                .endDownwardAPI()
                .endVolume()
                .endSpec()
                .build();
        Metadata.write(pod, Annotation.RESTORES.to(order.folder().id()));
        return pod;
    }

    // The server's own, so that the pod's QoS class and its share of a quota stay, unless Java would not fit.
    private static ResourceRequirements resources(ResourceRequirements server) {
        Quantity limit = server.getLimits().get("memory");
        return limit == null || limit.compareTo(TransferContainer.MEMORY) >= 0
                ? server
                : server.edit()
                        .addToLimits("memory", TransferContainer.MEMORY)
                        .addToRequests("memory", TransferContainer.MEMORY)
                        .build();
    }
}
