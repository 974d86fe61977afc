/** Carries actions out, and decides nothing. Nothing is retried: the next pass sees what is true. */
@NullMarked
package dev.baton.controller.act;

import org.jspecify.annotations.NullMarked;
