package dev.baton.controller.plan;

import dev.baton.controller.model.Snapshot;
import java.util.List;

/** One concern of the planner. A step proposes; {@link SafetyRule} has the last word. */
interface Step {
    List<Move> propose(Snapshot snapshot);
}
