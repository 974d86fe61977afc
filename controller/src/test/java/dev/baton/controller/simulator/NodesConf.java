package dev.baton.controller.simulator;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A server's identity and its beliefs about the others. Every change is on disk at once. */
final class NodesConf {
    final NodeEntry self;
    final Map<String, NodeEntry> peers = new LinkedHashMap<>();
    long currentEpoch;

    NodesConf(String id) {
        self = new NodeEntry(id);
    }

    @Nullable
    NodeEntry primary() {
        return self.follows == null ? null : peers.get(self.follows);
    }

    List<NodeEntry> owners() {
        List<NodeEntry> owners = new ArrayList<>();
        for (NodeEntry peer : peers.values()) {
            if (peer.ownsSlots()) {
                owners.add(peer);
            }
        }
        if (self.ownsSlots()) {
            owners.add(self);
        }
        return owners;
    }

    int quorum() {
        return owners().size() / 2 + 1;
    }

    void bumpEpoch() {
        self.epoch = ++currentEpoch;
    }
}
