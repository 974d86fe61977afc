package dev.baton.controller.plan.action;

/** One concern of the planner. A step proposes; {@code SafetyRule} has the last word. */
public interface Step {
    /** Gives what it would do, and what it waits for, to the consumer that it was made with. */
    void propose();
}
