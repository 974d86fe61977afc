package dev.baton.controller.status;

import static java.util.Comparator.comparing;

import dev.baton.controller.act.Outcome;
import dev.baton.controller.model.Snapshot;
import dev.baton.controller.plan.Plan;
import dev.baton.controller.plan.action.Reason;
import dev.baton.controller.plan.action.Wait;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** One pass, from what it saw to what came of its actions. */
public record Report(Snapshot snapshot, Plan plan, Outcome outcome) {
    Report with(Wait failure) {
        List<Wait> failures = new ArrayList<>(outcome.failures());
        failures.add(failure);
        return new Report(snapshot, plan, new Outcome(outcome.done(), failures));
    }

    /** Everything that is waited for, failed actions first. */
    public List<Wait> waits() {
        return Stream.concat(outcome.failures().stream(), plan.waits().stream()).toList();
    }

    List<Wait> waits(Reason reason) {
        return waits().stream().filter(wait -> wait.reason() == reason).toList();
    }

    /** Why the roll stands still on purpose, if it does. */
    public Optional<Wait> hold() {
        return plan.waits().stream().filter(wait -> wait.reason().holdsRoll()).findFirst();
    }

    /** What a person must see to, the most pressing first. */
    public List<Wait> stalls() {
        return waits().stream()
                .filter(Wait::needsPerson)
                .sorted(comparing(Wait::reason))
                .toList();
    }
}
