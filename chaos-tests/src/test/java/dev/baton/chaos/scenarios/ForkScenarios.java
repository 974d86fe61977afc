package dev.baton.chaos.scenarios;

import static org.assertj.core.api.Assertions.assertThat;

import dev.baton.chaos.harness.Member;
import dev.baton.chaos.harness.PodState;
import dev.baton.chaos.harness.TestCluster;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.parallel.Isolated;

/** A full cache whose keys are being overwritten, and a fork that lives long enough for all of them to change. */
@Isolated
class ForkScenarios {
    private static final int BATCHES = 30;
    // Three batches at a time, since each call takes a good part of a second and all must change within one fork.
    private static final String TOUCH = """
            #!lua flags=allow-cross-slot-keys
            for batch = ARGV[1], ARGV[1] + 2 do
              for i = 1, 1000 do redis.pcall('SETRANGE', 'b' .. batch .. ':' .. i, 0, 'b') end
            end""";

    @RegisterExtension
    static final Stage stage = new Stage();

    @Test
    void aRoll() {
        holdsUntilTheLimitIsRaised("SyncFailing", 20, Optional.of("{restartedAt: now}"));
    }

    @Test
    void aNewReplica() {
        holdsUntilTheLimitIsRaised("SyncFailing", 10, Optional.of("{replicas: 2}"));
    }

    @Test
    void aRepair() {
        holdsUntilTheLimitIsRaised("SyncFailing", 10, Optional.empty());
    }

    @Test
    void aMigration() {
        holdsUntilTheLimitIsRaised("MigrationFailing", 60, Optional.of("{shards: 2}"));
    }

    @Test
    void anAppendOnlyFile() {
        holdsUntilTheLimitIsRaised("DiskFailing", 10, Optional.of("{config: {appendonly: yes}}"));
    }

    /** With no edit, the replica is deleted. */
    private static void holdsUntilTheLimitIsRaised(String reason, int forkSeconds, Optional<String> edit) {
        stage.needsSandbox();
        TestCluster cluster = stage.fresh("{shards: 1, replicas: 1, resources: {limits: {memory: 256Mi}}}");
        List<Keys> batches = IntStream.range(0, BATCHES)
                .mapToObj(batch -> new Keys("b" + batch, 1000, 4000))
                .toList();
        batches.forEach(keys -> keys.write(cluster));
        Keys.awaitCopied(cluster, 0);
        Member primary = cluster.primary(0);

        cluster.members()
                .forEach(member -> batches.getFirst()
                        .slowSnapshots(member, Duration.ofSeconds(forkSeconds).dividedBy(BATCHES)));
        Run run = stage.underWrites(cluster);
        String password = cluster.password();

        try (ScheduledExecutorService overwriter = Executors.newSingleThreadScheduledExecutor()) {
            AtomicInteger round = new AtomicInteger();
            Future<?> overwrites = overwriter.scheduleWithFixedDelay(
                    () -> primary.attempt(password, "EVAL", TOUCH, "0", String.valueOf(round.getAndAdd(3) % BATCHES)),
                    0,
                    50,
                    TimeUnit.MILLISECONDS);
            List<String> copies =
                    new ArrayList<>(cluster.members().stream().map(Member::uid).toList());
            if (edit.isEmpty()) {
                Member replica = cluster.replica(0);
                copies.remove(replica.uid());
                replica.resource().delete();
            }
            edit.ifPresent(cluster::edit);
            assertThat(cluster.awaitStalled(reason)).contains("Raise resources.limits.memory to");
            assertThat(overwrites).isNotDone();
            assertThat(cluster.pods())
                    .extracting(pod -> PodState.of(pod).restarts())
                    .containsOnly(0);
            assertThat(cluster.members()).extracting(Member::uid).containsAll(copies);

            cluster.edit("{resources: {limits: {memory: 512Mi}}}");
            cluster.awaitReady();
        }

        run.assertNothingLost();
        batches.forEach(keys -> keys.assertKept(cluster));
        assertThat(run.story().messages("ServerEnded")).isEmpty();
    }
}
