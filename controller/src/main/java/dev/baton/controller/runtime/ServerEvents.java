package dev.baton.controller.runtime;

import dev.baton.api.ValkeyCluster;
import io.javaoperatorsdk.operator.processing.event.Event;
import io.javaoperatorsdk.operator.processing.event.ResourceID;
import io.javaoperatorsdk.operator.processing.event.source.AbstractEventSource;
import java.util.Set;

/** Wakes a cluster's loop when one of its servers hangs up. Its pod's status would tell a second later. */
final class ServerEvents extends AbstractEventSource<Void, ValkeyCluster> {
    ServerEvents() {
        super(Void.class);
    }

    void wake(String cluster) {
        String[] name = cluster.split("/", 2);
        getEventHandler().handleEvent(new Event(new ResourceID(name[1], name[0])));
    }

    @Override
    public Set<Void> getSecondaryResources(ValkeyCluster cluster) {
        return Set.of();
    }
}
