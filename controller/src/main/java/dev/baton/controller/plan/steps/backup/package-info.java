/** Steps that keep data beyond the life of the pods: backups, restores and hibernation. */
@NullMarked
package dev.baton.controller.plan.steps.backup;

import org.jspecify.annotations.NullMarked;
