package dev.baton.controller.act;

import dev.baton.controller.plan.action.Action;
import dev.baton.controller.plan.action.Wait;
import java.util.List;

/** What came of a plan's actions. */
public record Outcome(List<Action> done, List<Wait> failures) {
    /** Whether an action is too ordinary for status or the log to dwell on. */
    public static boolean isRoutine(Action action) {
        return action instanceof Action.Meet || action instanceof Action.Forget || action.isChore();
    }
}
