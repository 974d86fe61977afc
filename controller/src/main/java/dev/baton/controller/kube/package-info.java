/** How Baton marks its objects and what it stores in them. Both reading and rendering go by this. */
@NullMarked
package dev.baton.controller.kube;

import org.jspecify.annotations.NullMarked;
