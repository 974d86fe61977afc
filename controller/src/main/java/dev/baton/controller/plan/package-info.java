/**
 * Decides what to do: a pure function from a snapshot to actions and waits, with no I/O, clock or randomness. Start at
 * {@link dev.baton.controller.plan.Planner}.
 */
@NullMarked
package dev.baton.controller.plan;

import org.jspecify.annotations.NullMarked;
