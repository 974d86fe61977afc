package dev.baton.controller.plan;

import dev.baton.controller.plan.action.Action;
import dev.baton.controller.plan.action.Wait;
import java.util.List;

/** What one pass does, in order, and what it waits for. */
public record Plan(List<Action> actions, List<Wait> waits) {

    /** Whether the cluster matches its spec and is healthy. Chores do not count against that. */
    public boolean isSettled() {
        return waits.isEmpty() && actions.stream().allMatch(Action::isChore);
    }
}
