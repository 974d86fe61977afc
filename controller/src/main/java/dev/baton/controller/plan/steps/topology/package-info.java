/** Steps that decide who follows whom, and who owns which slots. */
@NullMarked
package dev.baton.controller.plan.steps.topology;

import org.jspecify.annotations.NullMarked;
