package dev.baton.controller.simulator;

import static java.util.Objects.requireNonNullElse;

import dev.baton.controller.model.server.ClusterNode;
import dev.baton.controller.model.server.Slots;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** One line of a nodes.conf. */
final class NodeEntry {
    final String id;

    /** Valkey's shard id, which a replica takes from its primary. It is not Baton's shard index. */
    String family;

    boolean replica;

    @Nullable
    String follows;

    long epoch;
    Slots slots = Slots.NONE;

    /** Absent once a stranger has answered there. */
    @Nullable
    String podIp;

    /** Gossip does not carry it, so it is absent until the node itself has been heard. */
    @Nullable
    String clientIp;

    long heardAt;
    boolean connected;

    NodeEntry(String id) {
        this.id = id;
        this.family = id;
    }

    boolean ownsSlots() {
        return !replica && !slots.isEmpty();
    }

    boolean isFailing(long now) {
        return podIp == null || (!connected && now - heardAt > Bus.NODE_TIMEOUT);
    }

    ClusterNode asSeenAt(long now) {
        ClusterNode.Contact contact = connected
                ? ClusterNode.Contact.CONNECTED
                : isFailing(now) ? ClusterNode.Contact.FAILING : ClusterNode.Contact.DISCONNECTED;
        return new ClusterNode(
                id,
                requireNonNullElse(clientIp, requireNonNullElse(podIp, "")),
                replica ? ClusterNode.Role.REPLICA : ClusterNode.Role.PRIMARY,
                Optional.ofNullable(follows),
                epoch,
                slots,
                contact);
    }
}
