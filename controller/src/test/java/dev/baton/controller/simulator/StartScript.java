package dev.baton.controller.simulator;

import dev.baton.controller.model.member.StartSignal;
import dev.baton.controller.model.server.ClusterNode;
import dev.baton.controller.model.server.Slots;
import java.util.List;
import java.util.Optional;

/** The start script. {@code StartScriptTest} holds {@link #outcome} to what the real one does. */
final class StartScript {
    /** What the operator has told it. */
    enum Signal {
        NONE,
        REPORT,
        RELEASE,
        RELEASE_AS_REPLICA,
        RELEASE_OF_AN_EARLIER_RUN
    }

    enum Outcome {
        STARTS_AS_IT_WAS,
        STARTS_AS_A_REPLICA,
        WAITS,
        REPORTS
    }

    private final World world;

    StartScript(World world) {
        this.world = world;
    }

    static Outcome outcome(boolean wasPrimary, boolean expectsReplicas, boolean seesSuccessor, Signal signal) {
        if (!wasPrimary || !expectsReplicas) {
            return Outcome.STARTS_AS_IT_WAS;
        }
        if (seesSuccessor) {
            return Outcome.STARTS_AS_A_REPLICA;
        }
        return switch (signal) {
            case NONE -> Outcome.WAITS;
            case REPORT, RELEASE_OF_AN_EARLIER_RUN -> Outcome.REPORTS;
            case RELEASE -> Outcome.STARTS_AS_IT_WAS;
            case RELEASE_AS_REPLICA -> Outcome.STARTS_AS_A_REPLICA;
        };
    }

    boolean letsStart(Valkey held) {
        List<NodeEntry> replicas = held.conf.peers.values().stream()
                .filter(entry -> held.self.id.equals(entry.follows))
                .toList();
        Optional<ClusterNode> seen = replicas.stream()
                .flatMap(entry -> behindService(entry.clientIp)
                        .map(server -> server.self)
                        .filter(self -> self.id.equals(entry.id) && self.ownsSlots() && self.epoch > held.self.epoch)
                        .stream())
                .findFirst()
                .map(self -> self.asSeenAt(world.now));
        Outcome outcome = outcome(
                held.self.ownsSlots(), !replicas.isEmpty() || world.spec.replicas > 0, seen.isPresent(), signal(held));
        held.reports = outcome == Outcome.REPORTS;
        if (outcome == Outcome.STARTS_AS_A_REPLICA) {
            follow(held, seen.or(() -> held.pod.signalFile.successor()).orElseThrow());
        }
        return outcome == Outcome.STARTS_AS_IT_WAS || outcome == Outcome.STARTS_AS_A_REPLICA;
    }

    private static Signal signal(Valkey held) {
        StartSignal told = held.pod.signalFile;
        if (told.word().equals(held.runId)) {
            return told.successor().isPresent() ? Signal.RELEASE_AS_REPLICA : Signal.RELEASE;
        }
        return told.word().isEmpty()
                ? Signal.NONE
                : told.equals(StartSignal.REPORT) ? Signal.REPORT : Signal.RELEASE_OF_AN_EARLIER_RUN;
    }

    private static void follow(Valkey held, ClusterNode successor) {
        NodeEntry entry = held.conf.peers.computeIfAbsent(successor.id(), NodeEntry::new);
        entry.family = held.self.family;
        entry.replica = false;
        entry.follows = null;
        entry.epoch = successor.epoch();
        // Of two lines with the same slot, a server believes the first.
        entry.slots = held.conf.owners().stream()
                .filter(owner -> owner != entry && owner != held.self)
                .map(owner -> owner.slots)
                .reduce(successor.slots(), Slots::minus);
        held.conf.currentEpoch = Math.max(held.conf.currentEpoch, successor.epoch());
        held.follow(entry);
    }

    private Optional<Valkey> behindService(String ip) {
        return world.kube.services.values().stream()
                .filter(service -> service.ip.equals(ip) && !service.isRetired() && service.endpoint != null)
                .findFirst()
                .map(service -> world.answeringAt(service.endpoint.ip));
    }
}
