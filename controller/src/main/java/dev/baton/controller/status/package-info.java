/** Tells the story: conditions, each shard's members, and events. */
@NullMarked
package dev.baton.controller.status;

import org.jspecify.annotations.NullMarked;
