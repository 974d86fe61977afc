package dev.baton.chaos.scenarios;

import static dev.baton.chaos.backend.Faults.Signal.CONT;
import static dev.baton.chaos.backend.Faults.Signal.KILL;
import static dev.baton.chaos.backend.Faults.Signal.STOP;
import static dev.baton.chaos.scenarios.RollChecks.assertEveryPodReplaced;
import static dev.baton.chaos.scenarios.RollChecks.assertOldIdsForgotten;
import static dev.baton.chaos.scenarios.RollChecks.assertTookOver;
import static org.assertj.core.api.Assertions.assertThat;

import dev.baton.api.ConditionType;
import dev.baton.chaos.harness.Member;
import dev.baton.chaos.harness.TestCluster;
import dev.baton.chaos.harness.Waiting;
import io.fabric8.kubernetes.client.dsl.base.PatchContext;
import io.fabric8.kubernetes.client.dsl.base.PatchType;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Servers that die or hang, in a cluster that keeps its data in memory alone. */
class CrashScenarios {
    private static final String SPEC = "{shards: 3, replicas: 1}";

    @RegisterExtension
    static final Stage stage = new Stage();

    @BeforeEach
    void needsFaults() {
        stage.needsSandbox();
    }

    @Test
    @Tag("core")
    void aPrimaryRestartsEmpty() {
        TestCluster cluster = stage.shared(SPEC);
        Member primary = cluster.primary(0);
        Member replica = cluster.replica(0);
        Run run = stage.underWrites(cluster);

        run.disturb(() -> primary.signal(KILL));
        Instant crashed = Instant.now();
        run.awaitHealed();

        run.assertKeptKeys(crashed, 0);
        assertTookOver(run, 0, replica);
        assertThat(run.awaitEvents("FailedOver", 1)).singleElement().asString().contains(replica.pod());
        assertThat(run.awaitEvents("ServerEnded", 1))
                .singleElement()
                .asString()
                .contains(primary.pod() + " was killed");
        assertThat(cluster.status().interruptions().getLast().cause()).contains(primary.pod() + " was killed");
    }

    @Test
    void aPrimaryRestartsWhileItsReplicaIsFrozenForAMinute() {
        TestCluster cluster = stage.shared(SPEC);
        Member primary = cluster.primary(1);
        Member replica = cluster.replica(1);
        Run run = stage.underWrites(cluster);

        run.disturb(() -> {
            replica.signal(STOP);
            primary.signal(KILL);
        });
        Instant crashed = Instant.now();
        Waiting.upTo(Duration.ofSeconds(30), "the frozen replica to be unready")
                .until(() -> !replica.resource().isReady());
        assertThat(cluster.awaitStalled("ApprovalNeeded")).contains(replica.pod());
        run.holdFor(
                Duration.ofMinutes(1),
                () -> assertThat(cluster.shard(1).primary()).isNull());
        replica.signal(CONT);
        run.awaitHealed();

        run.assertKeptKeys(crashed, 1);
        assertTookOver(run, 1, replica);
    }

    @Test
    void mostPrimariesAreGone() {
        TestCluster cluster = stage.shared(SPEC);
        List<Member> primaries = List.of(cluster.primary(1), cluster.primary(2));
        List<Member> replicas = List.of(cluster.replica(1), cluster.replica(2));
        Run run = stage.underWrites(cluster);

        run.disturb(() -> {
            primaries.forEach(primary -> primary.signal(STOP));
            primaries.forEach(Harm::destroy);
        });
        Instant crashed = Instant.now();
        run.awaitHealed();

        run.assertKeptKeys(crashed, 1, 2);
        assertTookOver(run, 1, replicas.getFirst());
        assertTookOver(run, 2, replicas.getLast());
        assertOldIdsForgotten(cluster);
    }

    @Test
    void mostPrimariesAreOnlyUnreachable() {
        TestCluster cluster = stage.shared(SPEC);
        List<Member> primaries = List.of(cluster.primary(0), cluster.primary(1));
        List<Member> replicas = List.of(cluster.replica(0), cluster.replica(1));
        Run run = stage.underWrites(cluster);

        run.disturb(() -> primaries.forEach(primary -> primary.signal(STOP)));
        Instant frozen = Instant.now();
        Matcher approval =
                Pattern.compile("--overwrite (\\S+)=([\\w,-]+)").matcher(cluster.awaitStalled("ApprovalNeeded"));
        assertThat(approval.find()).as("the message gives the command").isTrue();
        run.holdFor(
                Duration.ofSeconds(5),
                () -> assertThat(replicas)
                        .extracting(replica -> replica.info("role"))
                        .containsOnly("slave"));

        cluster.resource()
                .patch(
                        PatchContext.of(PatchType.JSON_MERGE),
                        "{\"metadata\": {\"annotations\": {\"%s\": \"%s\"}}}"
                                .formatted(approval.group(1), approval.group(2)));
        Waiting.upTo(Duration.ofSeconds(30), "the approval to be used, and removed")
                .until(() -> !cluster.resource()
                        .require()
                        .getMetadata()
                        .getAnnotations()
                        .containsKey(approval.group(1)));
        assertThat(replicas).extracting(replica -> replica.info("role")).containsOnly("master");
        // The approval said that they are gone.
        primaries.forEach(primary -> primary.signal(KILL));
        run.awaitHealed();

        run.assertKeptKeys(frozen, 0, 1);
    }

    @Test
    void aServerHangs() {
        TestCluster cluster = stage.shared(SPEC);
        Member hung = cluster.replica(0);
        Member other = cluster.replica(1);
        String replaced = other.uid();
        Run run = stage.underWrites(cluster);

        run.disturb(() -> hung.signal(STOP));
        other.resource().delete();
        TestCluster neighbour = stage.fresh("{shards: 1, replicas: 0}");
        Waiting.upTo(Duration.ofMinutes(1), "the other shard to be repaired")
                .until(() -> other.resource().isReady()
                        && !other.uid().equals(replaced)
                        && cluster.shard(1).replicas().contains(other.pod()));
        assertThat(neighbour.primary(0).call("SET", "key", "value")).isEqualTo("OK");
        assertThat(cluster.status()
                        .condition(ConditionType.DEGRADED)
                        .orElseThrow()
                        .getMessage())
                .contains(hung.pod());
        hung.signal(CONT);
        run.awaitHealed();

        run.assertNothingLost();
    }

    @Test
    void aPrimaryCrashesInTheMiddleOfARoll() {
        TestCluster cluster = stage.shared(SPEC);
        Member primary = cluster.primary(2);
        Run run = stage.underWrites(cluster);

        cluster.edit("{restartedAt: crash}");
        run.awaitRestarts(1);
        assertThat(run.story().removed().getFirst()).as("the canary").doesNotStartWith("c-valkey-2");
        run.disturb(() -> primary.signal(KILL));
        Instant crashed = Instant.now();
        run.awaitHealed();

        run.assertKeptKeys(crashed, 2);
        assertEveryPodReplaced(cluster, run.story());
        assertOldIdsForgotten(cluster);
    }
}
