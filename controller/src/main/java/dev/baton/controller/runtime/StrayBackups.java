package dev.baton.controller.runtime;

import static java.util.function.Predicate.not;

import dev.baton.api.ConditionType;
import dev.baton.api.ValkeyBackup;
import dev.baton.api.ValkeyBackupStatus;
import dev.baton.api.ValkeyCluster;
import dev.baton.controller.kube.BackupStatuses;
import dev.baton.controller.model.Timings;
import dev.baton.controller.model.backup.Backup;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.dsl.base.PatchContext;
import io.fabric8.kubernetes.client.dsl.base.PatchType;
import io.javaoperatorsdk.operator.api.reconciler.Context;
import io.javaoperatorsdk.operator.api.reconciler.ControllerConfiguration;
import io.javaoperatorsdk.operator.api.reconciler.Reconciler;
import io.javaoperatorsdk.operator.api.reconciler.UpdateControl;
import java.time.Instant;
import java.util.Optional;
import java.util.function.BooleanSupplier;

/** Says so on a backup that no cluster's loop will ever see. All else about a backup is that loop's work. */
@ControllerConfiguration(name = "valkeybackup")
record StrayBackups(KubernetesClient client, BooleanSupplier mayAct) implements Reconciler<ValkeyBackup> {

    @Override
    public UpdateControl<ValkeyBackup> reconcile(ValkeyBackup backup, Context<ValkeyBackup> context) {
        Backup.Progress progress = BackupStatuses.read(backup.getStatus());
        if (!progress.phase().isOpen()) {
            return UpdateControl.noUpdate();
        }
        if (mayAct.getAsBoolean()) {
            whyStray(backup).filter(not(progress.message()::equals)).ifPresent(why -> {
                ValkeyBackupStatus status = BackupStatuses.of(
                        progress.to(progress.phase(), why), ConditionType.STALLED, "NoDestination", Instant.now());
                client.resource(backup)
                        .subresource("status")
                        .patch(
                                PatchContext.of(PatchType.JSON),
                                BackupStatuses.patch(backup.getMetadata().getUid(), status));
            });
        }
        return UpdateControl.<ValkeyBackup>noUpdate().rescheduleAfter(Timings.PASS_AT_REST);
    }

    private Optional<String> whyStray(ValkeyBackup backup) {
        String namespace = backup.getMetadata().getNamespace();
        String name = backup.getSpec().cluster();
        ValkeyCluster cluster = client.resources(ValkeyCluster.class)
                .inNamespace(namespace)
                .withName(name)
                .get();
        if (cluster == null) {
            return Optional.of("namespace " + namespace + " has no ValkeyCluster named " + name);
        }
        return cluster.specError().isEmpty() && cluster.getSpec().backup() == null
                ? Optional.of(name + " does not say where backups go: set spec.backup.s3 on it")
                : Optional.empty();
    }
}
