/** A member and its parts in Kubernetes: its Service, its volume and its pod. */
@NullMarked
package dev.baton.controller.model.member;

import org.jspecify.annotations.NullMarked;
