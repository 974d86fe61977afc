package dev.baton.controller.act;

import static java.util.Objects.requireNonNull;

import dev.baton.api.ValkeyBackup;
import dev.baton.api.ValkeyBackupStatus.Phase;
import dev.baton.controller.kube.BackupStatuses;
import dev.baton.controller.kube.Labels;
import dev.baton.controller.kube.Metadata;
import dev.baton.controller.model.Snapshot;
import dev.baton.controller.model.backup.Backup;
import dev.baton.controller.model.backup.Order;
import dev.baton.controller.model.member.Member;
import dev.baton.controller.model.network.Listeners;
import dev.baton.controller.plan.action.Action;
import dev.baton.controller.render.pod.BackupJobs;
import io.fabric8.kubernetes.api.model.DeletionPropagation;
import io.fabric8.kubernetes.api.model.batch.v1.Job;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.fabric8.kubernetes.client.dsl.base.PatchContext;
import io.fabric8.kubernetes.client.dsl.base.PatchType;
import java.time.Instant;
import java.util.List;
import java.util.Optional;

/** Changes backups and their Jobs. What Kubernetes refuses fails the backup, and not the cluster. */
record BackupActions(Api api, Snapshot snapshot, long generation, Optional<String> image) {
    static final String NO_IMAGE = "the operator does not know its own image: start it with --image";

    void carryOut(Action.OnBackups action) {
        switch (action) {
            case Action.ScheduleBackup it -> schedule(it.name());
            case Action.StartBackup it -> start(it);
            case Action.ReportBackup it -> report(it.backup(), it.progress());
            case Action.EraseBackup it ->
                api.client()
                        .resource(jobs().eraser(
                                        it.backup(),
                                        new Order.Erase(it.folder(), it.newer().orElse(null))))
                        .create();
            case Action.DeleteJob it -> delete(it);
            case Action.DeleteBackup it ->
                api.delete(ValkeyBackup.class, it.backup().name());
        }
    }

    // It has no owner, so that it outlives the cluster that it can bring back.
    private void schedule(String name) {
        ValkeyBackup backup = new ValkeyBackup();
        backup.setMetadata(Metadata.unowned(api.cluster(), name)
                .addToLabels(Labels.SCHEDULED_BY, api.cluster().uid())
                .build());
        backup.setSpec(new ValkeyBackup.Spec(api.cluster().name()));
        api.client().resource(backup).create();
    }

    // The folder is on record before anything can be written to it.
    private void start(Action.StartBackup start) {
        // Someone who changes the store and then asks for a backup means the new store.
        api.confirmGeneration(generation);
        Backup backup = start.backup();
        Backup.Progress progress = backup.progress().in(start.folder()).to(Phase.WAITING, "its Job is being created");
        if (image.isEmpty()) {
            report(backup, progress.failed(NO_IMAGE, false));
            return;
        }
        report(backup, progress);
        List<Order.Source> shards = start.sources().stream()
                .map(it -> new Order.Source(peer(it.primary()), peer(it.copy())))
                .toList();
        try {
            api.create(jobs().copier(
                            backup,
                            new Order.Take(start.folder(), api.cluster().toString(), shards),
                            snapshot.network().listeners().clientAuth().mode()));
        } catch (ActionException e) {
            report(backup, progress.failed(requireNonNull(e.getMessage()), false));
        }
    }

    private Order.Peer peer(Member member) {
        Listeners listeners = snapshot.network().listeners();
        String tlsName = listeners.peers().callsWithTls() ? snapshot.network().tlsName() : null;
        return new Order.Peer(member.toString(), member.address().orElseThrow().ip(), listeners.peerPort(), tlsName);
    }

    private BackupJobs jobs() {
        return new BackupJobs(
                api.cluster(),
                snapshot.desired().revision(),
                snapshot.backups().policy().orElseThrow(),
                image.orElseThrow(() -> new KubernetesClientException(NO_IMAGE)),
                api.userId());
    }

    private void report(Backup backup, Backup.Progress progress) {
        Instant since = progress.phase() == backup.phase() ? backup.since() : snapshot.now();
        ValkeyBackup object = new ValkeyBackup();
        object.setMetadata(Metadata.named(api.cluster(), backup.name()).build());
        api.client()
                .resource(object)
                .subresource("status")
                .patch(
                        PatchContext.of(PatchType.JSON),
                        BackupStatuses.patch(backup.uid(), BackupStatuses.of(progress, since)));
    }

    // The Job then stays for as long as its pod does.
    private void delete(Action.DeleteJob delete) {
        String uid = delete.backup().uid();
        String name = delete.kind() == Action.DeleteJob.Kind.COPIER
                ? api.cluster().copierJob(uid)
                : api.cluster().eraserJob(uid);
        api.client()
                .resources(Job.class)
                .inNamespace(api.cluster().namespace())
                .withName(name)
                .withPropagationPolicy(DeletionPropagation.FOREGROUND)
                .delete();
    }
}
