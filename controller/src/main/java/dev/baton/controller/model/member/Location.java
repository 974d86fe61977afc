package dev.baton.controller.model.member;

/**
 * Where a pod runs. Both names are empty while they are unknown.
 *
 * @param leaving the node is cordoned, or tainted for removal
 */
public record Location(String node, String zone, boolean leaving) {
    public static final Location UNKNOWN = new Location("", "", false);
}
