package dev.baton.controller.model.desired;

import java.util.Set;

/**
 * The one-time tokens that a person has put on the resource.
 *
 * @param takeovers approvals to go on without a silent member
 * @param failovers requests that a primary hand over
 */
public record Requests(Set<String> takeovers, Set<String> failovers) {
    // The annotations on a ValkeyCluster that hold them, separated by commas.
    public static final String TAKEOVERS = "valkey.baton.dev/approve-takeover";
    public static final String FAILOVERS = "valkey.baton.dev/failover";

    public static final Requests NONE = new Requests(Set.of(), Set.of());
}
