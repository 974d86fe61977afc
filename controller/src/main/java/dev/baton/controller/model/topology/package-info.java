/** Which members form which shard, and who owns its slots. */
@NullMarked
package dev.baton.controller.model.topology;

import org.jspecify.annotations.NullMarked;
