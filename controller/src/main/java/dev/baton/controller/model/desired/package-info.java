/** What the spec asks for, and what Baton has stored of earlier specs. */
@NullMarked
package dev.baton.controller.model.desired;

import org.jspecify.annotations.NullMarked;
