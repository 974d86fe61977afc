package dev.baton.controller.plan;

import static org.assertj.core.api.Assertions.assertThat;

import dev.baton.controller.plan.action.Reason;
import dev.baton.controller.plan.action.Wait;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;

/** A situation, every action that the planner takes in it, and the reason that it gives a person, if any. */
record Outcomes(String name, Consumer<Sketch> given, List<String> actions, Optional<Reason> stall) {
    static Outcomes acts(String name, Consumer<Sketch> given, String... actions) {
        return new Outcomes(name, given, List.of(actions), Optional.empty());
    }

    static Outcomes stalls(String name, Reason reason, Consumer<Sketch> given, String... actions) {
        return new Outcomes(name, given, List.of(actions), Optional.of(reason));
    }

    void check() {
        Plan plan = new Planner().plan(Sketch.of(given));

        assertThat(Sketch.actions(plan)).isEqualTo(actions);
        assertThat(plan.waits().stream()
                        .map(Wait::reason)
                        .filter(Reason::needsPerson)
                        .sorted()
                        .findFirst())
                .isEqualTo(stall);
        assertThat(plan.waits()).extracting(Wait::message).noneMatch(message -> message.contains("delet"));
    }

    @Override
    public String toString() {
        return name;
    }
}
