package dev.baton.chaos.scenarios;

import static dev.baton.chaos.scenarios.RollChecks.assertOldIdsForgotten;
import static org.assertj.core.api.Assertions.assertThat;

import dev.baton.chaos.harness.Member;
import dev.baton.chaos.harness.TestCluster;
import dev.baton.chaos.harness.Waiting;
import io.fabric8.kubernetes.api.model.ConfigMap;
import io.fabric8.kubernetes.api.model.Secret;
import io.fabric8.kubernetes.api.model.Service;
import io.fabric8.kubernetes.api.model.policy.v1.PodDisruptionBudget;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Objects that someone deletes, with one or two shards, where Valkey could not elect a new primary by itself. */
class DeletionScenarios {
    private static final String SPEC = "{shards: 2, replicas: 1}";

    @RegisterExtension
    static final Stage stage = new Stage();

    @Test
    void aPrimaryIsDeletedAndAnotherEvicted() {
        TestCluster cluster = stage.shared(SPEC);
        List<Member> replicas = List.of(cluster.replica(0), cluster.replica(1));
        Run run = stage.underWrites(cluster);

        run.disturb(() -> {
            cluster.primary(0).resource().delete();
            Harm.evict(cluster.primary(1));
        });
        run.awaitEvents("HandedOver", 2);
        run.awaitHealed();

        run.assertNothingLost();
        run.assertLedgerSawNoError();
        assertThat(List.of(cluster.primary(0), cluster.primary(1))).isEqualTo(replicas);
        assertOldIdsForgotten(cluster);
    }

    @Test
    void aPrimaryIsDeletedWhileItsReplicaIsReplaced() {
        TestCluster cluster = stage.fresh("{shards: 1, replicas: 1}");
        Member primary = cluster.primary(0);
        Member replica = cluster.replica(0);
        String replaced = replica.uid();
        Run run = stage.underWrites(cluster);

        run.disturb(() -> {
            replica.resource().delete();
            Waiting.upTo(Duration.ofMinutes(1), "the replica's next pod")
                    .until(
                            () -> replica.resource().get(),
                            pod -> pod != null && !pod.getMetadata().getUid().equals(replaced));
            primary.resource().delete();
        });
        run.awaitHealed();

        run.assertNothingLost();
        assertThat(cluster.primary(0)).isEqualTo(replica);
    }

    @Test
    void aPodFails() {
        TestCluster cluster = stage.shared(SPEC);
        Member primary = cluster.primary(0);
        String failed = primary.uid();
        Run run = stage.underWrites(cluster);

        run.disturb(() -> Harm.fail(primary));
        run.awaitHealed();

        run.assertNothingLost();
        assertThat(primary.uid()).isNotEqualTo(failed);
    }

    @Test
    void everySupportingObjectIsDeleted() {
        TestCluster cluster = stage.shared(SPEC);
        Member primary = cluster.primary(0);
        String address = address(primary);
        String password = cluster.password();
        Run run = stage.underWrites(cluster);
        run.expectFailedSignIns();

        run.disturb(() -> {
            Harm.delete(cluster, Service.class, primary.pod());
            Harm.delete(cluster, Service.class, "c-valkey");
            Harm.delete(cluster, PodDisruptionBudget.class, "c-valkey-0");
            Harm.delete(cluster, ConfigMap.class, "c-valkey-scripts");
            Harm.delete(
                    cluster, ConfigMap.class, "c-valkey-rev-" + cluster.status().revision());
            Harm.delete(cluster, Secret.class, "c-valkey-acl");
            Harm.delete(cluster, Secret.class, "c-valkey-app");
        });
        run.awaitHealed();
        run.disturb(() -> Harm.delete(cluster, Secret.class, "c-valkey-system"));
        run.awaitHealed();

        assertThat(run.story().removed()).isEmpty();
        assertThat(address(primary)).isEqualTo(address);
        assertThat(cluster.password()).isEqualTo(password);
        assertThat(cluster.client()
                        .resources(PodDisruptionBudget.class)
                        .inNamespace(cluster.namespace())
                        .list()
                        .getItems())
                .hasSize(2);
        // A new pod needs every mount, and the new replication password on both ends.
        run.disturb(() -> primary.resource().delete());
        run.awaitHealed();
        run.assertNothingLost();
    }

    private static String address(Member member) {
        TestCluster cluster = member.cluster();
        return cluster.client()
                .services()
                .inNamespace(cluster.namespace())
                .withName(member.pod())
                .require()
                .getSpec()
                .getClusterIP();
    }
}
