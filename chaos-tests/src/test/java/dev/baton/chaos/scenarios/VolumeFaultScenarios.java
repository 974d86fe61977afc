package dev.baton.chaos.scenarios;

import static dev.baton.chaos.backend.Faults.Signal.KILL;
import static dev.baton.chaos.backend.Faults.Signal.STOP;
import static dev.baton.chaos.scenarios.RollChecks.assertOldIdsForgotten;
import static org.assertj.core.api.Assertions.assertThat;

import dev.baton.chaos.harness.Member;
import dev.baton.chaos.harness.PodState;
import dev.baton.chaos.harness.TestCluster;
import dev.baton.chaos.harness.Waiting;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Faults in a cluster with volumes, where a server comes back with its id and with data that may be stale. */
class VolumeFaultScenarios {
    private static final String SPEC = "{shards: 2, replicas: 1, persistence: {size: 1Gi, reclaimPolicy: Delete}}";

    @RegisterExtension
    static final Stage stage = new Stage();

    @BeforeEach
    void needsFaults() {
        stage.needsSandbox();
    }

    @Test
    void aPrimaryRestartsWithAnOldSnapshot() {
        TestCluster cluster = stage.shared(SPEC);
        Member primary = cluster.primary(1);
        Member replica = cluster.replica(1);
        Run run = stage.underWrites(cluster);
        primary.call("SAVE");
        run.awaitWrites(500);

        run.disturb(() -> primary.signal(KILL));
        Instant crashed = Instant.now();
        run.awaitHealed();

        run.assertKeptKeys(crashed, 1);
        assertThat(cluster.primary(1)).isEqualTo(replica);
    }

    @ParameterizedTest(name = "aPrimaryIsDeletedWhileItsReplicaIsCutOff {0}")
    @ValueSource(ints = {1, 1000})
    void aPrimaryIsDeletedWhileItsReplicaIsCutOff(int writesMeanwhile) {
        TestCluster cluster = stage.fresh("{shards: 1, replicas: 1, persistence: {size: 1Gi, reclaimPolicy: Delete}}");
        Member primary = cluster.primary(0);
        Member replica = cluster.replica(0);
        Run run = stage.underWrites(cluster);
        run.expectFailedSignIns();
        String password = replica.config("primaryauth");
        String uid = primary.uid();

        run.disturb(() -> {
            replica.call("CONFIG", "SET", "primaryauth", "wrong");
            primary.call("CLIENT", "KILL", "TYPE", "replica");
            run.awaitWrites(writesMeanwhile);
            primary.resource().delete();
        });
        Waiting.upTo(Duration.ofMinutes(1), "the primary to be back")
                .until(
                        () -> primary.resource().get(),
                        pod -> pod != null
                                && !PodState.of(pod).uid().equals(uid)
                                && PodState.of(pod).serving());
        replica.call("CONFIG", "SET", "primaryauth", password);
        run.awaitHealed();

        run.assertNothingLost();
        assertThat(cluster.primary(0)).isEqualTo(primary);
    }

    @Test
    void theFirstPodLosesItsVolume() {
        TestCluster cluster = stage.fresh(SPEC);
        Member first = cluster.member("c-valkey-0-0");
        Member other = cluster.member("c-valkey-0-1");
        if (!cluster.primary(0).equals(first)) {
            first.call("CLUSTER", "FAILOVER");
            Waiting.upTo(Duration.ofSeconds(30), "the first pod to be the primary")
                    .until(() -> first.pod().equals(cluster.shard(0).primary()));
        }
        Run run = stage.underWrites(cluster);

        run.disturb(() -> {
            Harm.deleteVolume(first);
            Harm.destroy(first);
        });
        Instant crashed = Instant.now();
        run.awaitHealed();

        run.assertKeptKeys(crashed, 0);
        assertThat(cluster.primary(0)).isEqualTo(other);
        assertThat(cluster.replica(0)).isEqualTo(first);
        assertOldIdsForgotten(cluster);
    }

    @Test
    void everyPodComesBackOnANewAddress() {
        TestCluster cluster = stage.shared(SPEC);
        List<Member> members = cluster.members();
        List<String> ids = members.stream().map(Member::id).toList();
        List<String> ips = members.stream().map(Member::ip).toList();
        Run run = stage.underWrites(cluster);

        run.disturb(() -> {
            members.forEach(member -> member.call("SAVE"));
            members.forEach(member -> member.signal(STOP));
            members.forEach(Harm::destroy);
        });
        Instant crashed = Instant.now();
        run.awaitHealed();

        run.assertKeptKeys(crashed, 0, 1);
        assertThat(members).extracting(Member::id).isEqualTo(ids);
        assertThat(members).extracting(Member::ip).doesNotContainAnyElementsOf(ips);
        assertOldIdsForgotten(cluster);
    }

    @Test
    void everyMemberIsAReplica() {
        TestCluster cluster = stage.shared(SPEC);
        Member primary = cluster.primary(0);
        Member replica = cluster.replica(0);
        String replicaId = replica.id();
        Run run = stage.underWrites(cluster);

        run.disturb(() -> {
            primary.signal(STOP);
            primary.shell("sed -i -E '/myself/s/myself,master - (.* connected).*/myself,slave %s \\1/' /data/nodes.conf"
                    .formatted(replicaId));
            primary.signal(KILL);
        });
        Instant crashed = Instant.now();
        run.awaitHealed();

        run.assertKeptKeys(crashed, 0);
        assertThat(cluster.primary(0)).isEqualTo(replica);
    }
}
