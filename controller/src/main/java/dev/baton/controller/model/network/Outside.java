package dev.baton.controller.model.network;

import java.util.Map;

/** Where clients outside Kubernetes reach one Service. */
public sealed interface Outside {

    record Pending(String why) implements Outside {}

    /** A balancer, which has the Service's own ports. */
    record Balancer(String host) implements Outside {}

    /** A node's address, or a name for it, with the node's port for each of the Service's. */
    record NodePorts(String host, Map<Integer, Integer> ports) implements Outside {}
}
