package dev.baton.chaos.scenarios;

import static dev.baton.chaos.harness.WorkloadPod.Clients.UNWITNESSED;
import static dev.baton.chaos.scenarios.RollChecks.assertConditionsDidNotFlap;
import static dev.baton.chaos.scenarios.RollChecks.assertEveryPodReplaced;
import static dev.baton.chaos.scenarios.RollChecks.assertKeptTheirPods;
import static dev.baton.chaos.scenarios.RollChecks.assertRefused;
import static org.assertj.core.api.Assertions.assertThat;

import dev.baton.chaos.backend.Faults;
import dev.baton.chaos.harness.Member;
import dev.baton.chaos.harness.TestCluster;
import dev.baton.chaos.harness.Waiting;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Mode Replication, under a client that knows nothing of clusters. */
class ReplicationScenarios {

    private static final String SPEC = "{mode: Replication, replicas: 1}";

    @RegisterExtension
    static final Stage stage = new Stage();

    @Test
    @Tag("core")
    void aRollLosesNothingAndShowsNoError() {
        TestCluster cluster = stage.shared(SPEC);
        Run run = stage.underWrites(cluster, UNWITNESSED);

        cluster.edit("{config: {databases: 20}}");
        cluster.awaitReady();

        run.assertNothingLost();
        run.assertLedgerSawNoError();
        assertKeptTheirPods(run);
        assertConditionsDidNotFlap(run.story());
        assertThat(run.awaitEvents("HandedOver", 1)).hasSize(1);
        assertThat(cluster.primary(0).info("sync_full")).isEqualTo("0");
        assertThat(cluster.primary(0).call("-n", "19", "MSET", "a", "1", "b", "2"))
                .isEqualTo("OK");
        assertThat(behind(cluster, "c-valkey"))
                .containsExactly(cluster.primary(0).pod());
        assertThat(behind(cluster, "c-valkey-read"))
                .containsExactly(cluster.replica(0).pod());
        assertThat(cluster.members())
                .allSatisfy(member ->
                        assertThat(member.info("acl_access_denied_cmd")).isEqualTo("0"));
        assertRefused(() -> cluster.edit("{mode: Cluster}"), "cannot be changed");
        assertRefused(() -> cluster.edit("{mode: null}"), "cannot be changed");
    }

    @Test
    void replicasComeAndGoAndPodsAreReplacedOverTls() {
        TestCluster cluster = stage.unborn("c");
        new Authority().offer(cluster, "*." + cluster.namespace() + ".svc");
        cluster.create(
                "{mode: Replication, replicas: 0, networking: {tls: {certificates: {server: {secretName: tls}}}}}");
        cluster.awaitReady();
        Run run = stage.underWrites(cluster, UNWITNESSED);

        for (String edit : List.of("{restartedAt: now}", "{replicas: 2}", "{replicas: 0}")) {
            cluster.edit(edit);
            cluster.awaitReady();
        }

        run.assertNothingLost();
        run.assertLedgerSawNoError();
        assertEveryPodReplaced(cluster, run.story());
    }

    @Test
    void aKilledPrimaryIsReplaced() {
        TestCluster cluster = stage.shared(SPEC);
        Run run = stage.underWrites(cluster, UNWITNESSED);
        Member replica = cluster.replica(0);

        run.disturb(() -> cluster.primary(0).signal(Faults.Signal.KILL));
        Instant killed = Instant.now();
        run.awaitHealed();

        run.assertKeptKeys(killed, 0);
        assertThat(cluster.primary(0)).isEqualTo(replica);
    }

    @Test
    void aSlowPrimaryIsLeftAlone() {
        TestCluster cluster = stage.shared(SPEC);
        Run run = stage.underWrites(cluster, UNWITNESSED);
        Member primary = cluster.primary(0);

        run.disturb(() -> run.freeze(primary, Duration.ofSeconds(25)));
        run.awaitHealed();

        run.assertNothingLost();
        assertThat(cluster.primary(0)).isEqualTo(primary);
    }

    @Test
    void itHibernatesAndItsBackupIsRestored() {
        Bucket bucket = Bucket.open(stage);
        TestCluster cluster = stage.unborn("c");
        cluster.create(
                "{mode: Replication, persistence: {size: 1Gi, reclaimPolicy: Delete}, config: {appendonly: 'yes'}, backup: {s3: %s}}"
                        .formatted(bucket.s3For(cluster)));
        cluster.awaitReady();
        Keys.FEW.write(cluster);
        cluster.primary(0).call("-n", "7", "SET", "far", "away");

        for (String edit : List.of("{hibernate: true}", "{hibernate: false}")) {
            cluster.edit(edit);
            cluster.awaitReady();
        }
        new Backups(cluster).take("one");
        TestCluster restored = new TestCluster(cluster.testbed(), cluster.namespace(), "d");
        restored.create("{mode: Replication, bootstrap: {backup: {name: one}}}");
        restored.awaitReady();

        Keys.FEW.assertKept(restored);
        assertThat(restored.replica(0).call("-n", "7", "GET", "far")).isEqualTo("away");
    }

    @Test
    void aClusterOfOneShardHasAServiceThatFollowsItsPrimary() {
        TestCluster cluster = stage.fresh("{shards: 1, replicas: 1}");
        Member replica = cluster.replica(0);

        cluster.edit("{config: {tcp-backlog: 600}}");
        cluster.awaitReady();

        Waiting.upTo(Duration.ofSeconds(10), "the Service")
                .until(() -> behind(cluster, "c-valkey-primary").equals(List.of(replica.pod())));
        cluster.edit("{shards: 2}");
        cluster.awaitReady();
        assertThat(cluster.client()
                        .services()
                        .inNamespace(cluster.namespace())
                        .withName("c-valkey-primary")
                        .get())
                .isNull();
    }

    private static List<String> behind(TestCluster cluster, String service) {
        return cluster
                .client()
                .discovery()
                .v1()
                .endpointSlices()
                .inNamespace(cluster.namespace())
                .withLabel("kubernetes.io/service-name", service)
                .list()
                .getItems()
                .stream()
                .flatMap(slice -> Stream.ofNullable(slice.getEndpoints()).flatMap(List::stream))
                .map(endpoint -> endpoint.getTargetRef().getName())
                .toList();
    }
}
