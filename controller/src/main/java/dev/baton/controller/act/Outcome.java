package dev.baton.controller.act;

import dev.baton.controller.plan.action.Action;
import dev.baton.controller.plan.action.Wait;
import java.util.List;

/** What came of a plan's actions. */
public record Outcome(List<Action> done, List<Wait> failures) {}
