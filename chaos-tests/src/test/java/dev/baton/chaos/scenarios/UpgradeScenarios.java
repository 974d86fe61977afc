package dev.baton.chaos.scenarios;

import static dev.baton.chaos.scenarios.RollChecks.assertEachShardKept;
import static dev.baton.chaos.scenarios.RollChecks.assertEveryPodReplaced;
import static dev.baton.chaos.scenarios.RollChecks.assertNoPodTouched;
import static org.assertj.core.api.Assertions.assertThat;

import dev.baton.chaos.backend.Faults;
import dev.baton.chaos.backend.Image;
import dev.baton.chaos.harness.Member;
import dev.baton.chaos.harness.TestCluster;
import dev.baton.chaos.harness.Waiting;
import dev.baton.chaos.harness.WorkloadPod;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.parallel.Isolated;

/** The last release makes clusters, and this tree's operator takes them over. */
@Isolated
class UpgradeScenarios {
    @RegisterExtension
    static final Stage stage = new Stage();

    @BeforeEach
    void installTheLastRelease() throws IOException {
        stage.needsSandbox();
        Path tree = Path.of(new Shell(Path.of("."))
                .run("scripts/last-release")
                .lines()
                .toList()
                .getLast());
        Path built = tree.resolve("controller/target");
        Image image =
                new Image(Files.readString(built.resolve("jib-image.name")).strip(), built.resolve("jib-image.tar"));
        stage.operator().backend().load(image);
        stage.afterwards(stage.operator()::install);
        stage.operator().install(tree, image);
    }

    @Test
    void nothingRestartsAndTheNextRollIsClean() {
        TestCluster tls = stage.unborn("c");
        new Authority().offer(tls, "*." + tls.namespace() + ".svc");
        tls.create("{shards: 1, replicas: 1, networking: {tls: {certificates: {server: {secretName: tls}}}}}");
        tls.awaitReady();
        List<TestCluster> clusters = List.of(
                tls,
                stage.fresh("{shards: 2, replicas: 1}"),
                stage.fresh("{shards: 1, replicas: 1, persistence: {size: 1Gi, reclaimPolicy: Delete}}"));
        stage.operator().installCrd();
        List<Run> runs = clusters.stream()
                .map(it -> stage.underWrites(
                        it,
                        it.equals(clusters.get(1))
                                ? WorkloadPod.Clients.WITH_DEFAULT_CLIENTS
                                : WorkloadPod.Clients.LEDGER_ONLY))
                .toList();

        stage.operator().install();

        for (Run run : runs) {
            run.cluster().outdateStatus();
            run.cluster().awaitReady();
            assertNoPodTouched(run.story());
            RollChecks.assertLive(run.cluster(), "tls-cluster", "yes");
            assertThat(run.cluster().replica(0).info("master_port"))
                    .isEqualTo(run.cluster().equals(tls) ? "6379" : "6380");
            assertThat(run.cluster().primary(0).info("sync_full")).isEqualTo("1");
        }
        for (TestCluster cluster : clusters) {
            assertThat(stage.operator().log())
                    .containsSubsequence(
                            cluster.namespace() + "/c: giving new pod scripts to c-valkey-",
                            cluster.namespace() + "/c: giving new pod scripts to every pod");
        }
        for (Run run : runs) {
            run.cluster().edit("{restartedAt: upgraded}");
            run.cluster().awaitReady();
            run.assertNothingLost();
            assertEveryPodReplaced(run.cluster(), run.story());
            assertThat(run.story().messages("FailedOver")).isEmpty();
        }
        runs.get(1).assertDefaultClientsSawNoError();
    }

    @Test
    void itsPodsWeatherACrashOfTheWholeShard() {
        TestCluster cluster = stage.fresh("{shards: 1, replicas: 1, persistence: {size: 1Gi, reclaimPolicy: Delete}}");
        stage.operator().install();
        cluster.outdateStatus();
        cluster.awaitReady();
        Keys.FEW.write(cluster);
        Member primary = cluster.primary(0);
        String run = primary.info("run_id");
        primary.call("SAVE");

        cluster.members().forEach(member -> member.signal(Faults.Signal.STOP));
        cluster.members().forEach(member -> member.signal(Faults.Signal.KILL));

        Waiting.upTo(Duration.ofMinutes(2), "another primary")
                .until(() -> !run.equals(cluster.shard(0).runId()) && cluster.isReady());
        Keys.FEW.assertKept(cluster);
    }

    @Test
    void aRollThatTheLastReleaseBeganIsFinished() {
        TestCluster cluster = stage.fresh("{shards: 2, replicas: 1}");
        stage.operator().installCrd();
        Run run = stage.underWrites(cluster);
        cluster.edit("{restartedAt: before}");
        run.awaitRestarts(2);

        stage.operator().install();

        cluster.awaitReady();
        run.assertNothingLost();
        assertEveryPodReplaced(cluster, run.story());
        assertEachShardKept(1, run.story());
        assertThat(stage.operator().log())
                .as("what was left to the new operator")
                .contains("restarting c-valkey");
    }
}
