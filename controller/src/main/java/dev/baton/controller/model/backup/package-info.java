/** Facts about a cluster's backups, and about the one that it is restored from. */
@NullMarked
package dev.baton.controller.model.backup;

import org.jspecify.annotations.NullMarked;
