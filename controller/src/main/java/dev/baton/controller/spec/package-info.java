/** Checks what the CRD's schema cannot, and turns a spec into what the planner works toward. No I/O. */
@NullMarked
package dev.baton.controller.spec;

import org.jspecify.annotations.NullMarked;
