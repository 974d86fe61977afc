/** The kinds of Kubernetes that scenarios run on. */
@NullMarked
package dev.baton.chaos.backend;

import org.jspecify.annotations.NullMarked;
