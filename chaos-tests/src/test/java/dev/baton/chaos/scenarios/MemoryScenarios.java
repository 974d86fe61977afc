package dev.baton.chaos.scenarios;

import static dev.baton.chaos.backend.Faults.Signal.KILL;
import static dev.baton.chaos.scenarios.RollChecks.assertLive;
import static org.assertj.core.api.Assertions.assertThat;

import dev.baton.chaos.harness.Member;
import dev.baton.chaos.harness.TestCluster;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

/** Changes that would have a server killed for its memory, or make it evict. */
class MemoryScenarios {
    private static final long MIB = 1 << 20;

    @RegisterExtension
    static final Stage stage = new Stage();

    @Test
    void maxmemoryAboveTheLimitIsRefused(@TempDir Path directory) {
        stage.needsSandbox();
        String spec = "{shards: 1, replicas: 0, config: {maxmemory: 1gb}, resources: {limits: {memory: 128Mi}}}";
        TestCluster cluster = stage.unborn("c");

        new Plans(directory, cluster).assertRefuses(spec, "config.maxmemory");
        cluster.create(spec);

        assertThat(cluster.awaitStalled("InvalidSpec")).contains("config.maxmemory");
        assertThat(cluster.pods()).isEmpty();
    }

    @Test
    void aLimitFromTheNamespaceCounts(@TempDir Path directory) {
        stage.needsSandbox();
        TestCluster cluster = stage.unborn("c");
        cluster.client().resource("""
                        apiVersion: v1
                        kind: LimitRange
                        metadata: {name: small}
                        spec: {limits: [{type: Container, default: {memory: 128Mi}}]}
                        """).inNamespace(cluster.namespace()).create();
        cluster.create("{shards: 1, replicas: 1}");
        cluster.awaitReady();
        String share = String.valueOf(128 * MIB * 6 / 10);
        assertLive(cluster, "maxmemory", share);

        Member replica = cluster.replica(0);
        Lifecycle.restartBy(replica, () -> replica.signal(KILL));
        assertLive(cluster, "maxmemory", share);

        String image = cluster.resource().require().getSpec().image();
        new Plans(directory, cluster)
                .assertRefuses(
                        "{shards: 1, replicas: 1, image: '%s', config: {maxmemory: 1gb}}".formatted(image),
                        "maxmemory");
        cluster.edit("{config: {maxmemory: 1gb}}");
        assertThat(cluster.awaitStalled("MemoryTooSmall")).contains("maxmemory");
        assertLive(cluster, "maxmemory", share);
    }

    @Test
    void maxmemoryBelowTheDataIsHeld() {
        TestCluster cluster =
                stage.fresh("{shards: 1, replicas: 0, config: {maxmemory: 150mb, maxmemory-policy: allkeys-lru}}");
        Keys keys = new Keys("big", 250, 80_000);
        keys.write(cluster);

        cluster.edit("{config: {maxmemory: 10mb}}");
        cluster.awaitStalled("MemoryTooSmall");
        assertLive(cluster, "maxmemory", String.valueOf(150 * MIB));
        keys.assertKept(cluster);

        cluster.edit("{rollout: {skipChecks: [Memory]}}");
        cluster.awaitReady();
        assertLive(cluster, "maxmemory", String.valueOf(10 * MIB));
    }

    @Test
    void aScaleInPlacesSlotsByTheirSize() {
        TestCluster cluster =
                stage.fresh("{shards: 3, replicas: 0, config: {maxmemory: 60mb, maxmemory-policy: allkeys-lru}}");
        // One slot of shard 1 and one of shard 2. No server has room for both.
        List<Keys> heavy = List.of(new Keys("{c}", 400, 80_000), new Keys("{d}", 400, 80_000));
        heavy.forEach(keys -> keys.write(cluster));

        cluster.edit("{shards: 2}");
        cluster.awaitReady();

        assertThat(cluster.members())
                .extracting(member -> member.info("evicted_keys"))
                .containsExactly("0", "0");
        heavy.forEach(keys -> keys.assertKept(cluster));
    }
}
