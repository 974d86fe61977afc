package dev.baton.controller.runtime;

import static dev.baton.controller.model.Snapshot.Turn.GRANTED;
import static dev.baton.controller.model.Snapshot.Turn.WITHHELD;
import static org.assertj.core.api.Assertions.assertThat;

import dev.baton.api.ConditionType;
import dev.baton.api.ValkeyClusterStatus;
import dev.baton.controller.fixture.Snapshots;
import dev.baton.controller.model.ClusterId;
import dev.baton.controller.model.Snapshot;
import dev.baton.controller.plan.action.Reason;
import java.time.Instant;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class RollTurnsTest {
    private static final ValkeyClusterStatus FINE = Snapshots.status(ConditionType.STALLED, "AsExpected", null);

    private final RollTurns turns = new RollTurns(1);

    @BeforeEach
    void oneClusterRolls() {
        assertThat(turns.request(outdated("a", "{}"), FINE)).isEqualTo(GRANTED);
    }

    @Test
    void anotherWaitsUntilItHasFinished() {
        assertThat(turnOf("b")).isEqualTo(WITHHELD);
        assertThat(turnOf("a")).isEqualTo(GRANTED);

        turns.request(Snapshots.of(cluster("a"), Instant.EPOCH, "{}", Snapshots.PRIMARY, Snapshots.REPLICA), FINE);

        assertThat(turnOf("b")).isEqualTo(GRANTED);
    }

    @Test
    void aPausedRollGivesUpItsTurn() {
        turns.request(outdated("a", "{paused: true}"), FINE);

        assertThat(turnOf("b")).isEqualTo(GRANTED);
        assertThat(turnOf("a")).isEqualTo(WITHHELD);
    }

    @Test
    void aStuckRollGivesUpItsTurn() {
        turns.request(outdated("a", "{}"), Snapshots.status(ConditionType.STALLED, Reason.POD_STUCK.text(), null));

        assertThat(turnOf("b")).isEqualTo(GRANTED);
    }

    @Test
    void aDeletedClusterGivesUpItsTurn() {
        turns.forget(cluster("a"));

        assertThat(turnOf("b")).isEqualTo(GRANTED);
    }

    @Test
    void aRollThatIsFoundUnderWayCarriesOn() {
        Snapshot underWay = Snapshots.of(
                cluster("b"), Instant.EPOCH, "{}", Snapshots.OUTDATED_PRIMARY, Snapshots.RESTARTING_REPLICA);

        assertThat(turns.request(underWay, FINE)).isEqualTo(GRANTED);
    }

    private Snapshot.Turn turnOf(String name) {
        return turns.request(outdated(name, "{}"), FINE);
    }

    private static Snapshot outdated(String name, String rollout) {
        return Snapshots.of(
                cluster(name), Instant.EPOCH, rollout, Snapshots.OUTDATED_PRIMARY, Snapshots.OUTDATED_REPLICA);
    }

    private static ClusterId cluster(String name) {
        return new ClusterId("shop", name, "uid");
    }
}
