package dev.baton.controller.plan.action;

/** What a step proposes: something to do, or a reason why it cannot go on yet. */
public sealed interface Proposal permits Action, Wait {
    /** Whether nothing will come of it until a person steps in. */
    default boolean needsPerson() {
        return this instanceof Wait wait && wait.reason().needsPerson();
    }
}
