package dev.baton.chaos.scenarios;

import static dev.baton.chaos.scenarios.RollChecks.assertNoPodTouched;
import static dev.baton.chaos.scenarios.RollChecks.assertRolledSafely;
import static org.assertj.core.api.Assertions.assertThat;

import dev.baton.chaos.harness.Member;
import dev.baton.chaos.harness.TestCluster;
import java.time.ZoneId;
import java.time.ZonedDateTime;
import java.time.temporal.ChronoUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** What a cluster's owner can do to a roll, and the checks before one. */
class RolloutControlScenarios {
    private static final String SPEC = "{shards: 1, replicas: 1}";

    @RegisterExtension
    static final Stage stage = new Stage();

    @Test
    void aPausedRollIsRepairedAndRevertsOnlyWhatItChanged() {
        TestCluster cluster = stage.shared(SPEC);
        Member replica = cluster.replica(0);
        Run run = stage.underWrites(cluster);

        String before = cluster.resource().require().getSpec().restartedAt();
        cluster.edit("{restartedAt: risky, rollout: {canarySeconds: 600}}");
        cluster.awaitProgress("the canary must stay ready until");
        cluster.edit("{rollout: {paused: true, canarySeconds: 0}}");
        cluster.awaitProgress("paused");
        Harm.replace(replica);
        run.awaitWrites(500);
        assertThat(run.story().messages("HandedOver")).isEmpty();

        cluster.edit("{restartedAt: " + before + ", rollout: null}");
        cluster.awaitReady();

        run.assertNothingLost();
        assertThat(run.story().removed()).containsExactly(replica.pod());
    }

    @Test
    void aRollWaitsForItsWindowAndItsCanary() {
        TestCluster cluster = stage.shared(SPEC);
        ZonedDateTime opens =
                ZonedDateTime.now(ZoneId.of("Asia/Tokyo")).plusHours(2).truncatedTo(ChronoUnit.HOURS);
        String window = "rollout: {canarySeconds: 600, windows: [{start: '%s', end: '%s', timeZone: Asia/Tokyo}]}";
        Run run = stage.underWrites(cluster);

        cluster.edit("{restartedAt: tonight, "
                + window.formatted(opens.toLocalTime(), opens.plusHours(1).toLocalTime()) + "}");
        cluster.awaitProgress("opens at " + opens.toInstant());
        run.awaitWrites(300);
        assertNoPodTouched(run.story());
        cluster.edit("{" + window.formatted(opens.minusHours(3).toLocalTime(), opens.toLocalTime()) + "}");
        cluster.awaitProgress("the canary must stay ready until");
        assertThat(run.story().removed()).hasSize(1);
        cluster.edit("{rollout: {canarySeconds: 5}}");
        cluster.awaitReady();

        run.assertNothingLost();
        assertRolledSafely(run);
        cluster.edit("{rollout: null}");
    }

    @Test
    void aRollThatCouldNotLoadTheDataIsHeld() {
        TestCluster cluster = stage.shared(SPEC);
        cluster.primary(0).call("SETRANGE", "large", "50000000", "x");
        Run run = stage.underWrites(cluster);

        cluster.edit("{image: 'valkey/valkey:8.1.4'}");
        assertThat(cluster.awaitStalled("DowngradeHeld")).contains("Valkey 8", "skipChecks");
        cluster.edit("{image: null, resources: {limits: {memory: 72Mi}}}");
        assertThat(cluster.awaitStalled("MemoryTooSmall")).contains("skipChecks");
        assertNoPodTouched(run.story());

        cluster.edit("{rollout: {skipChecks: [Memory], canarySeconds: 600}}");
        run.awaitRestarts(1);
        cluster.primary(0).call("DEL", "large");
        cluster.edit("{resources: null, rollout: null}");
        cluster.awaitReady();
        run.assertNothingLost();
    }

    @Test
    void aSyncThatKeepsRestartingIsExplained() {
        TestCluster cluster = stage.shared(SPEC);
        Member primary = cluster.primary(0);
        Member replica = cluster.replica(0);
        Run run = stage.underWrites(cluster);
        primary.call("CONFIG", "SET", "rdb-key-save-delay", "500000");

        cluster.edit("{restartedAt: slow}");
        cluster.awaitProgress("full sync in progress");
        cluster.edit("{rollout: {progressDeadlineSeconds: 2}}");
        assertThat(cluster.awaitStalled("ProgressDeadlineExceeded")).contains("forces nothing", replica.pod());
        primary.call("CONFIG", "SET", "repl-backlog-size", "16384", "client-output-buffer-limit", "replica 16384 0 0");
        assertThat(cluster.awaitStalled("SyncFailing")).contains(replica.pod(), "client-output-buffer-limit");
        assertThat(run.story().removed()).containsExactly(replica.pod());

        primary.call("CONFIG", "SET", "rdb-key-save-delay", "0", "client-output-buffer-limit", "replica 0 0 0");
        primary.call("CLIENT", "KILL", "TYPE", "replica");
        cluster.edit("{rollout: null}");
        cluster.awaitReady();
        run.assertNothingLost();
    }
}
