/** Steps that change running servers: settings, users and passwords. */
@NullMarked
package dev.baton.controller.plan.steps.config;

import org.jspecify.annotations.NullMarked;
