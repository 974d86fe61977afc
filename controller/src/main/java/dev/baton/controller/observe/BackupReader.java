package dev.baton.controller.observe;

import static java.util.Comparator.comparing;

import dev.baton.api.BackupPolicy;
import dev.baton.api.ValkeyBackup;
import dev.baton.controller.kube.BackupStatuses;
import dev.baton.controller.kube.Labels;
import dev.baton.controller.kube.LiveObjects;
import dev.baton.controller.model.ClusterId;
import dev.baton.controller.model.backup.Backup;
import dev.baton.controller.model.backup.BackupJob;
import dev.baton.controller.model.backup.Backups;
import dev.baton.controller.model.backup.JobResult;
import io.fabric8.kubernetes.api.model.ContainerState;
import io.fabric8.kubernetes.api.model.ContainerStateTerminated;
import io.fabric8.kubernetes.api.model.ContainerStatus;
import io.fabric8.kubernetes.api.model.ObjectMeta;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.batch.v1.Job;
import io.fabric8.kubernetes.api.model.batch.v1.JobCondition;
import io.fabric8.kubernetes.client.KubernetesClient;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;

/** Reads a cluster's backups, with their Jobs. */
record BackupReader(KubernetesClient client, RecentLists recent, ClusterId cluster, Instant now) {

    Backups read(BackupPolicy policy, Instant created) {
        var objects = recent.get(
                cluster,
                ValkeyBackup.class,
                () -> client.resources(ValkeyBackup.class)
                        .inNamespace(cluster.namespace())
                        .list()
                        .getItems());
        List<Job> jobs = recent.get(
                        cluster,
                        Job.class,
                        () -> client.resources(Job.class)
                                .inNamespace(cluster.namespace())
                                .withLabels(Labels.selecting(cluster))
                                .list()
                                .getItems())
                .join();
        // After the Jobs, so that one which has ended is never seen with a pod that still runs.
        List<Pod> pods = jobs.isEmpty()
                ? List.of()
                : client.pods()
                        .inNamespace(cluster.namespace())
                        .withLabel(Labels.BACKUP_OF, cluster.name())
                        .list()
                        .getItems();
        Function<String, Optional<BackupJob>> job =
                name -> LiveObjects.named(jobs, name).map(it -> job(it, pods));
        List<Backup> all = objects.join().stream()
                .filter(it -> it.getSpec().cluster().equals(cluster.name()) && !it.isMarkedForDeletion())
                .map(it -> backup(it, job))
                .sorted(comparing(Backup::created).thenComparing(Backup::name))
                .toList();
        return new Backups(Optional.of(policy), created, all);
    }

    private Backup backup(ValkeyBackup object, Function<String, Optional<BackupJob>> job) {
        ObjectMeta metadata = object.getMetadata();
        Instant created = Instant.parse(metadata.getCreationTimestamp());
        return new Backup(
                metadata.getName(),
                metadata.getUid(),
                created,
                cluster.uid().equals(metadata.getLabels().get(Labels.SCHEDULED_BY)),
                BackupStatuses.read(object.getStatus()),
                BackupStatuses.since(object.getStatus()).orElse(created),
                job.apply(cluster.copierJob(metadata.getUid())),
                job.apply(cluster.eraserJob(metadata.getUid())));
    }

    // The container's own end counts, since a mesh's sidecar can keep a Job from ever ending.
    private BackupJob job(Job job, List<Pod> pods) {
        Optional<Pod> pod =
                pods.stream().filter(it -> it.hasOwnerReferenceFor(job)).findFirst();
        Optional<ContainerState> state = pod.flatMap(
                        it -> TransferResults.container(it.getStatus().getContainerStatuses()))
                .map(ContainerStatus::getState);
        Optional<JobCondition> failure = job.getStatus().getConditions().stream()
                .filter(it -> it.getType().startsWith("Fail") && it.getStatus().equals("True"))
                .findFirst();
        if (job.isMarkedForDeletion()) {
            return new BackupJob.Going();
        }
        Optional<ContainerStateTerminated> end = state.map(ContainerState::getTerminated);
        if (end.isPresent()) {
            return new BackupJob.Ended(
                    Optional.ofNullable(end.get().getFinishedAt())
                            .map(Instant::parse)
                            .orElse(now),
                    TransferResults.of(end.get()));
        }
        // A pod that is stopping has its grace period in which to tidy up and say so.
        boolean stopping = pod.map(it -> it.getMetadata().getDeletionTimestamp())
                .map(Instant::parse)
                .filter(now::isBefore)
                .isPresent();
        if (failure.isPresent() && !stopping) {
            String why = pod.map(it -> it.getStatus().getMessage())
                    .orElse(failure.get().getMessage());
            return new BackupJob.Ended(
                    Instant.parse(failure.get().getLastTransitionTime()),
                    JobResult.failed("its Job's pod was lost (" + why + ")", false));
        }
        if (job.getStatus().getCompletionTime() != null) {
            return new BackupJob.Ended(
                    Instant.parse(job.getStatus().getCompletionTime()),
                    JobResult.failed("its Job's pod was deleted before Baton had read its result", false));
        }
        return state.map(ContainerState::getRunning).isPresent()
                ? new BackupJob.Running()
                : new BackupJob.Starting(
                        Instant.parse(job.getMetadata().getCreationTimestamp()),
                        pod.flatMap(it -> new PodReader(it, now).trouble()));
    }
}
