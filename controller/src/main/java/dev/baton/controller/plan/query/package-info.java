/** Questions about a snapshot that several steps or rules ask. */
@NullMarked
package dev.baton.controller.plan.query;

import org.jspecify.annotations.NullMarked;
