package dev.baton.controller.model.server;

import java.util.Optional;

/**
 * One line of {@code CLUSTER NODES}: what one server believes about a node.
 *
 * @param address the address for clients, which is its member's Service
 * @param follows the id of its primary, if it is a replica and that is known
 */
public record ClusterNode(
        String id, String address, Role role, Optional<String> follows, long epoch, Slots slots, Contact contact) {

    /** What a node does in its shard. A blank server is a primary with no slots. */
    public enum Role {
        PRIMARY,
        REPLICA
    }

    /** How the server that holds this belief gets on with the node. */
    public enum Contact {
        CONNECTED,
        DISCONNECTED,
        /** Silent for longer than the node timeout. */
        FAILING
    }

    public boolean isConnected() {
        return contact == Contact.CONNECTED;
    }

    public boolean ownsSlots() {
        return role == Role.PRIMARY && !slots.isEmpty();
    }

    public boolean isReplicaOf(String primaryId) {
        return follows.isPresent() && follows.get().equals(primaryId);
    }

    public ClusterNode withSlots(Slots other) {
        return new ClusterNode(id, address, role, follows, epoch, other, contact);
    }
}
