/** Reads Kubernetes and every server, and makes one snapshot of it. It changes nothing. */
@NullMarked
package dev.baton.controller.observe;

import org.jspecify.annotations.NullMarked;
