package dev.baton.controller.model.member;

/**
 * Where a pod runs. Both names are empty while they are unknown.
 *
 * @param leaving the node is cordoned, or tainted for removal
 * @param lost its kubelet has stopped reporting
 */
public record Location(String node, String zone, boolean leaving, boolean lost) {
    public static final Location UNKNOWN = new Location("", "", false, false);
}
