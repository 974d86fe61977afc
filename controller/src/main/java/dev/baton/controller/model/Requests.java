package dev.baton.controller.model;

import java.util.Set;

/**
 * The one-time tokens that a person has put on the resource.
 *
 * @param takeovers approvals to go on without a silent member
 * @param failovers requests that a primary hand over
 */
public record Requests(Set<String> takeovers, Set<String> failovers) {
    public static final Requests NONE = new Requests(Set.of(), Set.of());
}
