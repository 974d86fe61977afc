/** Steps that make objects exist, and servers start. */
@NullMarked
package dev.baton.controller.plan.steps.provision;

import org.jspecify.annotations.NullMarked;
