/** Installs the operator, creates clusters, puts them under writes and records what happens. */
@NullMarked
package dev.baton.chaos.harness;

import org.jspecify.annotations.NullMarked;
