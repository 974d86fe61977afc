package dev.baton.controller.plan;

import static org.assertj.core.api.Assertions.assertThat;

import dev.baton.controller.model.Snapshot;
import dev.baton.controller.model.server.Replication;
import dev.baton.controller.model.server.Slots;
import dev.baton.controller.model.topology.Shard;
import dev.baton.controller.plan.action.Action;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Shard 1 is on record with some slots that the servers still list under shard 0's lost primary. */
class StaleSlotsTest {

    @Test
    void theMapIsCorrectedBeforeAReplicaTakesOver() {
        assertThat(actionsWithARecordOfEpoch(9))
                .contains("telling c-valkey-0-1 that slots 0-99 have moved")
                .noneMatch(action -> action.startsWith("promoting"));
    }

    @Test
    void anOlderRecordCorrectsNothing() {
        assertThat(actionsWithARecordOfEpoch(1)).containsExactly("promoting c-valkey-0-1 with FORCE");
    }

    @Test
    void primariesThatCrashTogetherReportBeforeEitherIsReplaced() {
        Snapshot snapshot = Sketch.of(it -> IntStream.of(0, 1).forEach(shard -> {
            it.member(shard, 0).crashed();
            it.member(shard, 1).link = Replication.Link.DOWN;
        }));

        assertThat(Sketch.actions(new Planner().plan(snapshot)))
                .containsExactly("Set released-run 0-0", "Set released-run 1-0");
    }

    private static List<String> actionsWithARecordOfEpoch(long epoch) {
        Snapshot snapshot = Sketch.of(it -> {
            it.member(0, 0).crashed();
            it.member(0, 1).link = Replication.Link.DOWN;
            it.lastSeen.put(
                    1,
                    new Shard.LastSeen(
                            Slots.range(0, 99), Optional.of("run"), Optional.of(new Shard.Term(epoch, "history"))));
        });
        return new Planner()
                .plan(snapshot).actions().stream().map(Action::describe).toList();
    }
}
