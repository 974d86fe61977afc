/** A member's pod, its scripts, and all that knows their files. */
@NullMarked
package dev.baton.controller.render.pod;

import org.jspecify.annotations.NullMarked;
