/** Turns a spec into Kubernetes objects, with no I/O. */
@NullMarked
package dev.baton.controller.render;

import org.jspecify.annotations.NullMarked;
