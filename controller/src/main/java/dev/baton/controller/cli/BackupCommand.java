package dev.baton.controller.cli;

import dev.baton.api.ConditionType;
import dev.baton.api.ValkeyBackup;
import dev.baton.api.ValkeyBackupStatus;
import dev.baton.api.ValkeyCluster;
import dev.baton.controller.kube.BackupStatuses;
import dev.baton.controller.kube.Labels;
import dev.baton.controller.model.ClusterId;
import io.fabric8.kubernetes.api.model.ObjectMetaBuilder;
import io.fabric8.kubernetes.client.KubernetesClient;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code baton backup}. */
@Command(name = "backup", description = "Takes a backup now, by creating a ValkeyBackup.")
public final class BackupCommand implements Runnable {
    @Mixin
    private Kubectl kubectl = new Kubectl();

    @Parameters(paramLabel = "CLUSTER")
    private String name = "";

    @Option(names = "--wait", description = "Wait until it is complete, and fail if it fails.")
    private boolean await;

    @Override
    public void run() {
        try (KubernetesClient client = kubectl.connect()) {
            ValkeyCluster cluster = Kubectl.cluster(client, name);
            if (cluster.specError().isEmpty() && cluster.getSpec().backup() == null) {
                throw new UsageException(name + " does not say where backups go: set spec.backup.s3 on it");
            }
            ValkeyBackup asked = new ValkeyBackup();
            asked.setMetadata(new ObjectMetaBuilder()
                    .withGenerateName(name + "-manual-")
                    .withLabels(Labels.selecting(ClusterId.of(cluster)))
                    .build());
            asked.setSpec(new ValkeyBackup.Spec(name));
            ValkeyBackup backup = client.resource(asked).create();
            ValkeyBackupStatus status = await ? follow(client, backup) : backup.getStatus();
            kubectl.print(
                    Map.of("cluster", name, "backup", Kubectl.name(backup), "status", status),
                    "backup " + Kubectl.name(backup) + (await ? ": " + message(status) : " created"));
        }
    }

    private static ValkeyBackupStatus follow(KubernetesClient client, ValkeyBackup created) {
        String shown = "";
        while (true) {
            String last = shown;
            ValkeyBackup now = client.resource(created)
                    .waitUntilCondition(
                            it -> it == null || !message(it.getStatus()).equals(last), 365, TimeUnit.DAYS);
            if (now == null) {
                throw new UsageException("backup " + Kubectl.name(created) + " has been deleted");
            }
            shown = message(now.getStatus());
            if (now.getStatus()
                    .condition(ConditionType.STALLED)
                    .filter(it -> it.getStatus().equals("True"))
                    .isPresent()) {
                throw new UsageException("backup " + Kubectl.name(now) + " has failed: " + shown);
            }
            if (!now.getStatus().phase().isOpen()) {
                return now.getStatus();
            }
            System.err.println(shown);
        }
    }

    private static String message(ValkeyBackupStatus status) {
        return BackupStatuses.read(status).message();
    }
}
