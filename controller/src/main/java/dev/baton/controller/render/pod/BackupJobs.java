package dev.baton.controller.render.pod;

import static java.util.Objects.requireNonNullElse;

import dev.baton.api.BackupPolicy;
import dev.baton.api.Networking;
import dev.baton.api.ValkeyBackup;
import dev.baton.controller.kube.Labels;
import dev.baton.controller.kube.Metadata;
import dev.baton.controller.kube.SecretData;
import dev.baton.controller.model.ClusterId;
import dev.baton.controller.model.Timings;
import dev.baton.controller.model.backup.Backup;
import dev.baton.controller.model.backup.Folder;
import dev.baton.controller.model.backup.Order;
import dev.baton.controller.model.backup.TransferEnvironment;
import dev.baton.controller.model.desired.Revision;
import io.fabric8.kubernetes.api.model.Container;
import io.fabric8.kubernetes.api.model.ContainerBuilder;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.OwnerReference;
import io.fabric8.kubernetes.api.model.OwnerReferenceBuilder;
import io.fabric8.kubernetes.api.model.PodSpec;
import io.fabric8.kubernetes.api.model.Quantity;
import io.fabric8.kubernetes.api.model.ResourceRequirements;
import io.fabric8.kubernetes.api.model.ResourceRequirementsBuilder;
import io.fabric8.kubernetes.api.model.batch.v1.Job;
import io.fabric8.kubernetes.api.model.batch.v1.JobBuilder;
import java.util.Map;

/** The Jobs of a backup. They run where the cluster's pods may, and as the same account. */
public record BackupJobs(ClusterId cluster, Revision revision, BackupPolicy policy, String image, Pods.UserId userId) {

    public Job copier(Backup backup, Order.Take order, Networking.ClientAuth.Mode clientAuth) {
        ContainerBuilder container = container(order, order.folder())
                .addToEnv(
                        TransferContainer.fromSecret(
                                TransferEnvironment.PASSWORD, cluster.aclSecret(), SecretData.BACKUP_PASSWORD),
                        TransferContainer.fromSecret(
                                TransferEnvironment.AUTHORITIES, cluster.aclSecret(), SecretData.AUTHORITIES));
        if (clientAuth == Networking.ClientAuth.Mode.REQUIRED) {
            container.addToEnv(
                    TransferContainer.fromSecret(TransferEnvironment.CHAIN, cluster.aclSecret(), SecretData.CHAIN),
                    TransferContainer.fromSecret(TransferEnvironment.KEY, cluster.aclSecret(), SecretData.KEY));
        }
        return job(cluster.copierJob(backup.uid()), backup, container.build());
    }

    public Job eraser(Backup backup, Order.Erase order) {
        return job(
                cluster.eraserJob(backup.uid()),
                backup,
                container(order, order.folder()).build());
    }

    private ContainerBuilder container(Order order, Folder folder) {
        ResourceRequirements usual = new ResourceRequirementsBuilder()
                .addToRequests(Map.of("cpu", new Quantity("250m"), "memory", TransferContainer.MEMORY))
                .addToLimits("memory", TransferContainer.MEMORY)
                .build();
        return TransferContainer.of(image, order, folder.s3())
                .withResources(requireNonNullElse(policy.resources(), usual))
                .addNewVolumeMount()
                .withName("parts")
                .withMountPath("/tmp")
                .endVolumeMount();
    }

    private Job job(String name, Backup backup, Container container) {
        OwnerReference owner = new OwnerReferenceBuilder()
                .withApiVersion(HasMetadata.getApiVersion(ValkeyBackup.class))
                .withKind(HasMetadata.getKind(ValkeyBackup.class))
                .withName(backup.name())
                .withUid(backup.uid())
                .withController(true)
                .build();
        PodSpec pod = Pods.identity(revision, userId)
                .withContainers(container)
                .withRestartPolicy("Never")
                .withNodeSelector(revision.scheduling().nodeSelector())
                .withTolerations(revision.scheduling().tolerations())
                .addNewVolume()
                .withName("parts")
                .withNewEmptyDir()
                .endEmptyDir()
                .endVolume()
                .build();
        return new JobBuilder()
                .withMetadata(Metadata.unowned(cluster, name)
                        .withOwnerReferences(owner)
                        .build())
                .withNewSpec()
                // Whether and when to try again is the planner's decision.
                .withBackoffLimit(0)
                .withActiveDeadlineSeconds(Timings.LONGEST_BACKUP.toSeconds())
                .withNewTemplate()
                // Not the cluster's own label, by which its Service and users' selectors find servers.
                .withNewMetadata()
                .addToLabels(Labels.BACKUP_OF, cluster.name())
                .endMetadata()
                .withSpec(pod)
                .endTemplate()
                .endSpec()
                .build();
    }
}
