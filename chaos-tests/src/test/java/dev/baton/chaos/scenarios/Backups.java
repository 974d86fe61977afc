package dev.baton.chaos.scenarios;

import static org.assertj.core.api.Assertions.assertThat;

import dev.baton.api.ConditionType;
import dev.baton.api.ValkeyBackup;
import dev.baton.api.ValkeyBackupStatus;
import dev.baton.api.ValkeyBackupStatus.Phase;
import dev.baton.chaos.harness.TestCluster;
import dev.baton.chaos.harness.Waiting;
import io.fabric8.kubernetes.api.model.Condition;
import io.fabric8.kubernetes.api.model.ObjectMetaBuilder;
import io.fabric8.kubernetes.client.dsl.Resource;
import java.time.Duration;
import java.util.List;
import java.util.function.Predicate;

/** The ValkeyBackups in a cluster's namespace. */
record Backups(TestCluster cluster) {

    void ask(String name) {
        ValkeyBackup backup = new ValkeyBackup();
        backup.setMetadata(new ObjectMetaBuilder()
                .withNamespace(cluster.namespace())
                .withName(name)
                .build());
        backup.setSpec(new ValkeyBackup.Spec(cluster.name()));
        cluster.client().resource(backup).create();
    }

    ValkeyBackupStatus take(String name) {
        ask(name);
        return awaitEnd(name, Phase.COMPLETE);
    }

    /** Returns why it has failed. */
    String fail(String name) {
        ask(name);
        return message(awaitEnd(name, Phase.FAILED));
    }

    ValkeyBackupStatus awaitEnd(String name, Phase wanted) {
        ValkeyBackupStatus status = await(name, it -> !it.phase().isOpen());
        assertThat(status.phase()).as(message(status)).isEqualTo(wanted);
        return status;
    }

    ValkeyBackupStatus await(String name, Predicate<ValkeyBackupStatus> test) {
        return Waiting.upTo(Duration.ofMinutes(4), "backup " + name)
                .until(() -> resource(name).require().getStatus(), test);
    }

    Resource<ValkeyBackup> resource(String name) {
        return cluster.client()
                .resources(ValkeyBackup.class)
                .inNamespace(cluster.namespace())
                .withName(name);
    }

    List<ValkeyBackup> all() {
        return cluster.client()
                .resources(ValkeyBackup.class)
                .inNamespace(cluster.namespace())
                .list()
                .getItems();
    }

    static String message(ValkeyBackupStatus status) {
        return status.condition(ConditionType.READY).map(Condition::getMessage).orElse("");
    }
}
