package dev.baton.controller.plan;

import static org.assertj.core.api.Assertions.assertThat;

import dev.baton.controller.model.desired.Settings;
import dev.baton.controller.plan.action.Action.HandOver;
import java.util.Map;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;

class OverridesTest {
    private static final Settings QUORUM = new Settings(Map.of("min-replicas-to-write", "1"));

    @Test
    void aShardThatNeedsItsReplicaForWritesSurges() {
        assertThat(Sketch.actionsFor(it -> {
                    it.configured(QUORUM);
                    it.target = Sketch.NEW;
                }))
                .containsExactly("AddMember 0-2");
    }

    @Test
    void andGainsAMemberBeforeThatReplicasNodeIsEmptied() {
        assertThat(Sketch.actionsFor(it -> {
                    it.configured(QUORUM);
                    it.member(1, 1).nodeLeaving = true;
                }))
                .containsExactly("AddMember 1-2");
    }

    @Test
    void itsSuccessorTakesWritesBeforeItsReplicasAreBack() {
        assertThat(meanwhile(it -> {
                    it.configured(QUORUM);
                    it.member(1, 0).terminating = true;
                }))
                .isEqualTo(Map.of("min-replicas-to-write", "0"));
    }

    @Test
    void aSuccessorWithAnotherImageEndsRatherThanDiverge() {
        assertThat(meanwhile(Sketch::lastPrimaryToRoll))
                .isEqualTo(Map.of("propagation-error-behavior", "panic-on-replicas"));
        assertThat(meanwhile(it -> it.member(1, 0).terminating = true)).isEmpty();
    }

    private static Map<String, String> meanwhile(Consumer<Sketch> given) {
        return ((HandOver) new Planner().plan(Sketch.of(given)).actions().getFirst())
                .meanwhile()
                .values();
    }
}
