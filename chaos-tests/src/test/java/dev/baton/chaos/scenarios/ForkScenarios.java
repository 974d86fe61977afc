package dev.baton.chaos.scenarios;

import static org.assertj.core.api.Assertions.assertThat;

import dev.baton.chaos.harness.Member;
import dev.baton.chaos.harness.TestCluster;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.parallel.Isolated;

/** A full cache whose keys are being overwritten, and a sync that takes long enough for all of them to change. */
@Isolated
class ForkScenarios {
    private static final int BATCHES = 30;
    private static final String TOUCH = """
            #!lua flags=allow-cross-slot-keys
            for i = 1, 1000 do redis.pcall('SETRANGE', ARGV[1] .. ':' .. i, 0, 'b') end""";

    @RegisterExtension
    static final Stage stage = new Stage();

    @Test
    void aRollHoldsWithEveryCopyAliveUntilTheLimitIsRaised() {
        stage.needsSandbox();
        TestCluster cluster = stage.fresh("{shards: 1, replicas: 1, resources: {limits: {memory: 256Mi}}}");
        List<Keys> batches = IntStream.range(0, BATCHES)
                .mapToObj(batch -> new Keys("b" + batch, 1000, 4000))
                .toList();
        batches.forEach(keys -> keys.write(cluster));
        Keys.awaitCopied(cluster, 0);
        Member primary = cluster.primary(0);
        Member replica = cluster.replica(0);
        List<String> runs = List.of(primary.info("run_id"), replica.info("run_id"));
        batches.getFirst().slowSnapshots(primary, Duration.ofSeconds(20).dividedBy(BATCHES));
        Run run = stage.underWrites(cluster);
        String password = cluster.password();

        try (ScheduledExecutorService overwriter = Executors.newSingleThreadScheduledExecutor()) {
            AtomicInteger round = new AtomicInteger();
            Future<?> overwrites = overwriter.scheduleWithFixedDelay(
                    () -> primary.attempt(password, "EVAL", TOUCH, "0", "b" + round.getAndIncrement() % BATCHES),
                    0,
                    50,
                    TimeUnit.MILLISECONDS);
            cluster.edit("{restartedAt: now}");

            assertThat(cluster.awaitStalled("SyncFailing")).contains("Raise resources.limits.memory to");
            assertThat(overwrites).isNotDone();
            assertThat(List.of(primary.info("run_id"), replica.info("run_id"))).isEqualTo(runs);

            cluster.edit("{resources: {limits: {memory: 512Mi}}}");
            cluster.awaitReady();
        }

        run.assertNothingLost();
        batches.forEach(keys -> keys.assertKept(cluster));
        assertThat(run.story().messages("ServerEnded")).isEmpty();
    }
}
