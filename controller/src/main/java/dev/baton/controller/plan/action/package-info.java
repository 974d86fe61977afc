/** The words in which steps and rules talk: actions, their effects, and waits. */
@NullMarked
package dev.baton.controller.plan.action;

import org.jspecify.annotations.NullMarked;
