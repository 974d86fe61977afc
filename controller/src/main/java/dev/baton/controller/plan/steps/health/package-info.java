/** Steps that name what is not yet healthy. */
@NullMarked
package dev.baton.controller.plan.steps.health;

import org.jspecify.annotations.NullMarked;
