package dev.baton.controller.simulator;

import static java.util.stream.Collectors.toSet;

import dev.baton.controller.model.Ports;
import dev.baton.controller.model.member.Annotation;
import dev.baton.controller.model.member.RoleLabel;
import dev.baton.controller.model.server.ClusterNode;
import dev.baton.controller.model.server.Replication;
import dev.baton.controller.model.server.Server;
import dev.baton.controller.model.server.Slots;
import dev.baton.controller.model.server.Standalone;
import dev.baton.controller.model.server.Transfers;
import java.util.HashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** What mode Replication has in place of the bus and of elections: the clients' Service, the fence, and {@code REPLICAOF}. */
final class Unclustered {

    static final long FENCED_AFTER = 11_000;
    private static final long PROXY_PERIOD = 1000;
    private static final long REPLICA_MAY_RETURN = 15_000;

    private final World world;
    /** The pods that the clients' Service lists, and those that the nodes route to. */
    private final Set<Pod> listed = new HashSet<>();

    private Set<Pod> routed = Set.of();
    private long listChangedAt;

    Unclustered(World world) {
        this.world = world;
    }

    void tick() {
        if (world.now + World.TICK - listChangedAt > PROXY_PERIOD || world.chance(0.3)) {
            routed = Set.copyOf(listed);
        }
        Set<Pod> due = world.kube.pods.values().stream()
                .filter(pod -> pod.isReady() && pod.record.get(Annotation.ROLE).equals(Optional.of(RoleLabel.PRIMARY)))
                .collect(toSet());
        if (!due.equals(listed) && world.chance(0.7)) {
            listChangedAt = listed.equals(routed) ? world.now : listChangedAt;
            listed.clear();
            listed.addAll(due);
        }
        for (Valkey valkey : world.running) {
            valkey.hasClients |= valkey.answers() && routed.contains(valkey.pod);
            if (valkey.self.replica && valkey.hasClients && valkey.answers()) {
                valkey.redirects++;
            }
            valkey.fenced |= !valkey.self.replica && valkey.listening && !valkey.frozen && isCutOff(valkey);
        }
    }

    boolean isCutOff(Valkey valkey) {
        return !valkey.pod.machine.isReachable() && world.now - valkey.pod.machine.lostAt > FENCED_AFTER;
    }

    boolean lists(Pod pod) {
        return listed.contains(pod);
    }

    boolean routesTo(Pod pod) {
        return routed.contains(pod);
    }

    boolean takesWrites(Valkey valkey) {
        return valkey.hasClients && (!valkey.fenced || hasReplica(valkey));
    }

    private boolean hasReplica(Valkey primary) {
        return world.running.stream()
                .anyMatch(it -> it.source == primary && it.link == Replication.Link.UP && it.answers());
    }

    /** Every server starts as a replica of nobody. */
    void start(Valkey valkey) {
        valkey.files = valkey.report(world.now);
        valkey.self.replica = true;
        valkey.self.slots = Slots.NONE;
    }

    /** Whether a stopping server's script has ended. A primary then gives its replicas the last writes. */
    boolean mayStop(Valkey valkey, long waited) {
        boolean stays = valkey.self.replica
                ? valkey.linkedSinceStart && valkey.link != Replication.Link.UP && waited < REPLICA_MAY_RETURN
                : waited < (hasReplica(valkey) ? 30_000 : world.spec.replicas > 0 ? REPLICA_MAY_RETURN : 0);
        if (stays && !(valkey.pod.hasVolume() && waited >= 6000)) {
            return false;
        }
        world.running.stream()
                .filter(it -> it.source == valkey && it.link == Replication.Link.UP && it.answers())
                .forEach(it -> it.writes = valkey.writes);
        return true;
    }

    /** What the operator reads, before {@code Appointments} makes a cluster of it. */
    Server.Up answer(Valkey valkey, Server.Up common) {
        boolean primary = !valkey.self.replica;
        long heardAt = valkey.link == Replication.Link.UP ? valkey.fedAt : valkey.unlinkedAt;
        Standalone facts = new Standalone(
                primary ? Optional.empty() : Optional.of(valkey.primaryHost + " " + Ports.CLIENTS),
                valkey.linkedSinceStart && !primary ? (world.now - heardAt) / 1000 : 0,
                valkey.files,
                valkey.fenced,
                Optional.of(valkey.formerHistory)
                        .filter(any -> primary && valkey.writes.offset() == valkey.promotedAt));
        Replication own = common.replication();
        return new Server.Up(
                new ClusterNode(
                        valkey.runId,
                        valkey.pod.announces,
                        primary ? ClusterNode.Role.PRIMARY : ClusterNode.Role.REPLICA,
                        Optional.empty(),
                        0,
                        primary ? Slots.ALL : Slots.NONE,
                        ClusterNode.Contact.CONNECTED),
                Map.of(),
                new Replication(
                        own.history(),
                        own.offset(),
                        own.link(),
                        !primary && own.linkedSinceStart(),
                        Replication.Gap.NONE,
                        Optional.of(facts)),
                common.vitals(),
                common.access(),
                common.usage(),
                Transfers.NONE);
    }

    void follow(Valkey valkey, Valkey primary) {
        valkey.linkedSinceStart &= valkey.self.replica;
        valkey.self.replica = true;
        valkey.self.slots = Slots.NONE;
        valkey.primaryHost = primary.pod.ip;
        valkey.source = null;
        valkey.link = Replication.Link.DOWN;
        valkey.deposed = false;
        forgetIfUnmet(valkey, primary);
    }

    /** A successor's appointment was lost before any client reached it, so the hand-over never happened. */
    void forgetIfUnmet(Valkey successor, Valkey primary) {
        if (primary.deposed
                && !successor.hasClients
                && successor.writes.minus(primary.writes).isEmpty()) {
            appointed(primary);
        }
    }

    void followNoOne(Valkey valkey) {
        if (valkey.self.replica) {
            valkey.self.replica = false;
            valkey.formerHistory = valkey.history;
            valkey.history = world.name("history");
            valkey.promotedAt = valkey.writes.offset();
            valkey.link = Replication.Link.NONE;
            valkey.source = null;
        }
    }

    /** From now on its writes are owed, and no other server may take any unless nobody could have stopped it. */
    void appointed(Valkey valkey) {
        world.clients
                .primaryOf(0)
                .filter(former -> former != valkey)
                .ifPresent(former -> former.deposed = former.fenced || former.pausedUntil > world.now);
        valkey.self.slots = Slots.ALL;
        valkey.deposed = false;
        world.event("valkey", valkey + " is primary with " + valkey.writes.count() + " keys");
        world.clients.moveTo(valkey);
    }

    Optional<String> flaw() {
        Valkey primary = world.clients.primaryOf(0).orElseThrow();
        if (!routed.equals(Set.of(primary.pod)) || primary.pausedUntil > world.now || !takesWrites(primary)) {
            return Optional.of("clients cannot write to " + primary);
        }
        return world.running.stream()
                .filter(it -> it.fenced || it.pausedUntil > world.now || (it != primary && it.hasClients))
                .findFirst()
                .map(it -> it + " is fenced or paused, or has clients that write");
    }
}
