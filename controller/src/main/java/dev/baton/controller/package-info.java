/** The operator. Start at {@link dev.baton.controller.ClusterReconciler}: observe, plan, act, report. */
@NullMarked
package dev.baton.controller;

import org.jspecify.annotations.NullMarked;
