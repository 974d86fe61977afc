/** The demo, and the packages that it shares with the scenarios. */
@NullMarked
package dev.baton.chaos;

import org.jspecify.annotations.NullMarked;
