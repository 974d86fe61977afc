package dev.baton.controller.plan.action;

import dev.baton.controller.model.Snapshot;
import java.util.List;

/** One concern of the planner. A step proposes; {@code SafetyRule} has the last word. */
public interface Step {
    List<Proposal> propose(Snapshot snapshot);
}
