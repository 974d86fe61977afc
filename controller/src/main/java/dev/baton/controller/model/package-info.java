/** What observe, plan and status share: one immutable picture of a cluster, and the questions it answers. */
@NullMarked
package dev.baton.controller.model;

import org.jspecify.annotations.NullMarked;
