package dev.baton.chaos.scenarios;

import static dev.baton.api.ConditionType.AVAILABLE;
import static dev.baton.api.ConditionType.PROGRESSING;
import static dev.baton.api.ConditionType.STALLED;
import static dev.baton.chaos.scenarios.RollChecks.assertEachShardKept;
import static dev.baton.chaos.scenarios.RollChecks.assertEveryPodReplaced;
import static dev.baton.chaos.scenarios.RollChecks.assertOnlyTrue;
import static dev.baton.chaos.scenarios.RollChecks.assertRolledSafely;
import static org.assertj.core.api.Assertions.assertThat;

import dev.baton.chaos.harness.Member;
import dev.baton.chaos.harness.TestCluster;
import dev.baton.chaos.harness.Waiting;
import java.time.Duration;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** A primary stays until it can hand over, whatever is in the way. */
class HandOverScenarios {

    private static final String SPEC = "{shards: 1, replicas: 1}";

    @RegisterExtension
    static final Stage stage = new Stage();

    @Test
    @Tag("core")
    void aSlowSyncHoldsThePrimary() {
        TestCluster cluster = stage.shared(SPEC);
        Member primary = cluster.primary(0);
        Member replica = cluster.replica(0);
        Run run = stage.underWrites(cluster);

        rollUntilSyncHolds(cluster, primary, replica, "slow");
        run.awaitWrites(2500);

        assertThat(replica.info("master_sync_in_progress")).isEqualTo("1");
        assertStillPrimary(run, primary, replica);
        assertOnlyTrue(cluster.status(), AVAILABLE, PROGRESSING);
        assertThat(run.awaitEvents("PrimaryDeferred", 1))
                .singleElement()
                .asString()
                .contains(primary.pod());

        letSyncFinish(primary);
        cluster.awaitReady();

        run.assertNothingLost();
        assertRolledSafely(run);
        RollChecks.assertEachPodLeftItsServiceFirst(run.story());
    }

    @Test
    void aRefusedHandOverLeavesThePrimary() {
        TestCluster cluster = stage.shared(SPEC);
        Member primary = cluster.primary(0);
        Member replica = cluster.replica(0);
        Run run = stage.underWrites(cluster);
        run.expectRefusalOf("cluster|failover");

        rollUntilSyncHolds(cluster, primary, replica, "refused");
        // The pod loads its ACL for the last time when it shows its slot map, which would undo this.
        Waiting.upTo(Duration.ofSeconds(30), "the replica's ACL")
                .until(() ->
                        replica.attempt(cluster.password(), "CLUSTER", "NODES").ok());
        replica.call("ACL", "SETUSER", "_operator", "-cluster|failover");
        letSyncFinish(primary);

        assertThat(cluster.awaitStalled("CommandRefused"))
                .contains(replica.pod())
                .containsIgnoringCase("failover");
        assertThat(run.awaitEvents("CommandRefused", 1).getFirst()).containsIgnoringCase("failover");
        assertThat(run.story().events())
                .filteredOn(event -> event.reason().equals("CommandRefused"))
                .allMatch(event -> event.type().equals("Warning"));
        assertOnlyTrue(cluster.status(), AVAILABLE, STALLED);
        assertStillPrimary(run, primary, replica);

        replica.call("ACL", "LOAD");
        cluster.awaitReady();

        run.assertNothingLost();
        assertEveryPodReplaced(cluster, run.story());
        assertEachShardKept(1, run.story());
    }

    /** At half a second a key, the ledger's keys take minutes. */
    private static void rollUntilSyncHolds(TestCluster cluster, Member primary, Member replica, String restartedAt) {
        primary.call("CONFIG", "SET", "rdb-key-save-delay", "500000");
        cluster.edit("{restartedAt: %s}".formatted(restartedAt));
        cluster.awaitProgress("shard 0: primary %s waits for replica %s (full sync in progress)"
                .formatted(primary.pod(), replica.pod()));
    }

    /** The forked child keeps its delay, so the sync must start again. */
    private static void letSyncFinish(Member primary) {
        primary.call("CONFIG", "SET", "rdb-key-save-delay", "0");
        primary.call("CLIENT", "KILL", "TYPE", "replica");
    }

    private static void assertStillPrimary(Run run, Member primary, Member replica) {
        assertThat(primary.info("role")).isEqualTo("master");
        assertThat(run.story().removed()).containsExactly(replica.pod());
    }
}
