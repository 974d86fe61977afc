/** What holds an action back. {@link dev.baton.controller.plan.rules.SafetyRule} lists every rule. */
@NullMarked
package dev.baton.controller.plan.rules;

import org.jspecify.annotations.NullMarked;
