/** Steps that replace pods and move primaries. Start at {@link dev.baton.controller.plan.steps.roll.Roll}. */
@NullMarked
package dev.baton.controller.plan.steps.roll;

import org.jspecify.annotations.NullMarked;
