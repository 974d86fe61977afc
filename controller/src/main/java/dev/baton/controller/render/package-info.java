/** Turns a spec into Kubernetes objects, with no I/O. The pod scripts are the {@code .sh} resources beside it. */
@NullMarked
package dev.baton.controller.render;

import org.jspecify.annotations.NullMarked;
