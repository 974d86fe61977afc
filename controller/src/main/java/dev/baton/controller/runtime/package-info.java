/**
 * The running operator. Start at {@link dev.baton.controller.runtime.ClusterReconciler}: observe, plan, act, report.
 */
@NullMarked
package dev.baton.controller.runtime;

import org.jspecify.annotations.NullMarked;
