package dev.baton.chaos.scenarios;

import static org.assertj.core.api.Assertions.assertThat;

import dev.baton.api.ValkeyBackupStatus;
import dev.baton.api.ValkeyBackupStatus.Phase;
import dev.baton.chaos.harness.Member;
import dev.baton.chaos.harness.TestCluster;
import dev.baton.chaos.harness.Waiting;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.parallel.Isolated;

/** The store, a Job and the operator go away half-way. */
@Isolated
class BackupFaultScenarios {
    private static final Keys KEYS = new Keys("kept", 400, 100_000);

    @RegisterExtension
    static final Stage stage = new Stage();

    @Test
    void aBackupThatIsCutShortLeavesNoParts() {
        Bucket bucket = Bucket.open(stage);
        TestCluster cluster = stage.unborn("c");
        cluster.create("{shards: 1, replicas: 1, config: {rdbcompression: 'no'}, backup: {s3: %s}}"
                .formatted(bucket.s3For(cluster)));
        cluster.awaitReady();
        KEYS.write(cluster);
        KEYS.slowSnapshots(cluster.replica(0), Duration.ofSeconds(15));
        Backups backups = new Backups(cluster);

        begin(backups, bucket, "store-goes");
        Bucket.switchOff();
        ValkeyBackupStatus failed = backups.awaitEnd("store-goes", Phase.FAILED);
        Bucket.open(stage);
        assertThat(Backups.message(failed)).contains("cannot be reached");
        assertThat(failed.leftovers()).isTrue();
        assertLeavesNothing(backups, bucket, "store-goes");

        begin(backups, bucket, "pod-goes");
        cluster.client()
                .pods()
                .inNamespace(cluster.namespace())
                .withLabel("valkey.baton.dev/backup-of")
                .withGracePeriod(0)
                .delete();
        backups.awaitEnd("pod-goes", Phase.FAILED);
        assertLeavesNothing(backups, bucket, "pod-goes");

        begin(backups, bucket, "object-goes");
        backups.resource("object-goes").delete();
        Waiting.upTo(Duration.ofMinutes(1), "its Job to tidy up")
                .until(() -> bucket.unfinishedUploads().isEmpty());
        assertThat(bucket.files()).isEmpty();
        Keys.FEW.write(cluster);
    }

    @Test
    void theOperatorDiesAtEveryStep() {
        Bucket bucket = Bucket.open(stage);
        TestCluster first = stage.unborn("first");
        first.create("{shards: 3, replicas: 1, backup: {s3: %s}}".formatted(bucket.s3For(first)));
        first.awaitReady();
        Keys.FEW.write(first);
        BackupScenarios.raiseCountersInTurn(first);
        Backups backups = new Backups(first);
        backups.ask("one");
        backups.await("one", status -> status.path() != null);
        stage.operator().kill(stage.faults());
        backups.awaitEnd("one", Phase.COMPLETE);
        Lifecycle.delete(first);

        TestCluster second = new TestCluster(first.testbed(), first.namespace(), "second");
        second.create("{shards: 3, replicas: 1, bootstrap: {backup: {name: one}}}");
        for (int pods : List.of(1, 3, 4)) {
            Waiting.upTo(Duration.ofMinutes(2), pods + " pods")
                    .until(() -> second.pods().size() >= pods);
            stage.operator().whileDown(() -> {
                if (pods == 3) {
                    second.member("second-valkey-1-0").resource().delete();
                }
            });
        }
        second.awaitReady();

        Keys.FEW.assertKept(second);
        BackupScenarios.assertOneInstant(second.primary(0));
    }

    private static void begin(Backups backups, Bucket bucket, String name) {
        backups.ask(name);
        Member replica = backups.cluster().replica(0);
        Waiting.upTo(Duration.ofMinutes(2), "a snapshot")
                .until(() -> !bucket.unfinishedUploads().isEmpty()
                        && replica.info("rdb_bgsave_in_progress").equals("1"));
    }

    private static void assertLeavesNothing(Backups backups, Bucket bucket, String name) {
        backups.await(name, status -> !status.leftovers());
        assertThat(bucket.unfinishedUploads()).isEmpty();
        assertThat(bucket.files()).isEmpty();
    }
}
