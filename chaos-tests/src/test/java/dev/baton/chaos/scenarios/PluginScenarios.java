package dev.baton.chaos.scenarios;

import static dev.baton.chaos.scenarios.RollChecks.assertEveryPodReplaced;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.ObjectMapper;
import dev.baton.chaos.harness.Member;
import dev.baton.chaos.harness.TestCluster;
import dev.baton.chaos.harness.Waiting;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

/** {@code kubectl baton}, from the packaged file. */
class PluginScenarios {
    private static final String SPEC = "{shards: 2, replicas: 1}";

    @RegisterExtension
    static final Stage stage = new Stage();

    private Shell shell;
    private TestCluster cluster;

    @BeforeEach
    void installThePlugin(@TempDir Path directory) {
        stage.needsSandbox();
        shell = new Shell(directory);
        shell.bring("target/kubectl-baton");
        cluster = stage.shared(SPEC);
    }

    @Test
    void planSaysWhatWouldHappenAndChangesNothing() throws IOException {
        long generation = cluster.status().observedGeneration();

        Shell.Result live = plan("{shards: 3, config: {maxmemory: 1gb}}");
        assertThat(live.exitCode()).as(live.output()).isZero();
        assertThat(live.output())
                .contains("live:     config.maxmemory", "adding c-valkey-2-1", "to shard 2")
                .doesNotContain("restarting");

        Shell.Result roll = plan("{shards: 2, config: {io-threads: 2}}", "-o", "json");
        assertThat(roll.exitCode()).as(roll.output()).isEqualTo(3);
        List<String> steps = new ObjectMapper().readTree(roll.output()).findValuesAsText("description");
        assertThat(steps.getFirst())
                .isEqualTo("restarting " + cluster.replica(0).pod() + " in place (config.io-threads changed)");
        assertThat(steps).filteredOn(step -> step.startsWith("restarting")).hasSize(4);
        assertThat(steps).filteredOn(step -> step.contains("hands over")).hasSize(2);

        Map.of(
                        "{shards: 2, persistence: {size: 1Gi}}",
                        "cannot be added",
                        "{shards: 2, image: 'valkey/valkey:8.1.4'}",
                        "cannot load")
                .forEach((spec, why) -> {
                    Shell.Result refused = plan(spec);
                    assertThat(refused.exitCode()).as(refused.output()).isEqualTo(4);
                    assertThat(refused.output()).contains(why);
                });
        assertThat(cluster.resource().require().getMetadata().getGeneration()).isEqualTo(generation);
    }

    @Test
    void itShowsAndSteersACluster() {
        Member replica = cluster.replica(1);
        Run run = stage.underWrites(cluster);

        assertThat(baton("status", "c").output())
                .contains("Ready=True")
                .containsPattern(replica.pod() + " +replica +- +\\d+ B +\\w+ +node\\d +zone-");
        assertThat(baton("status", "absent")).satisfies(result -> {
            assertThat(result.exitCode()).isEqualTo(1);
            assertThat(result.output()).contains("no ValkeyCluster named absent", "It has: c");
        });

        baton("failover", replica.pod());
        Waiting.upTo(Duration.ofSeconds(30), "the failover, and its request to be removed")
                .until(() -> replica.pod().equals(cluster.shard(1).primary())
                        && cluster.resource()
                                .require()
                                .getMetadata()
                                .getAnnotations()
                                .isEmpty());

        baton("pause", "c");
        assertThat(baton("restart", "c").output()).contains("paused");
        cluster.awaitProgress("paused");
        assertThat(run.story().removed()).isEmpty();
        baton("resume", "c");
        cluster.awaitReady();

        run.assertNothingLost();
        assertEveryPodReplaced(cluster, run.story());
        assertThat(plan(SPEC).output())
                .as("the manifest, which has no restartedAt")
                .contains("nothing would change");
    }

    private Shell.Result plan(String spec, String... options) {
        String file = shell.write(
                "cluster.yaml",
                "{apiVersion: valkey.baton.dev/v1alpha1, kind: ValkeyCluster, metadata: {name: c}, spec: " + spec
                        + "}");
        return baton(
                Stream.concat(Stream.of("plan", "-f", file), Stream.of(options)).toArray(String[]::new));
    }

    private Shell.Result baton(String... arguments) {
        return shell.attempt(
                Stream.of(List.of("kubectl", "baton"), List.of(arguments), List.of("-n", cluster.namespace()))
                        .flatMap(List::stream)
                        .toArray(String[]::new));
    }
}
