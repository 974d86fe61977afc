package dev.baton.controller.act;

import dev.baton.controller.plan.Action;
import dev.baton.controller.plan.Wait;
import java.util.List;

/** What came of a plan's actions. */
public record Outcome(List<Action> done, List<Wait> failures) {}
