package dev.baton.controller.simulator;

import dev.baton.controller.model.server.Slots;
import java.util.List;
import java.util.Objects;

/** The cluster bus: pings, gossip, and the rule that a slot goes to the claim with the higher epoch. */
final class Bus {
    static final long NODE_TIMEOUT = 5000;
    private static final long BAN = 60_000;

    private final World world;

    /** How likely a ping is in one step. It differs by seed, since some races need news to travel slowly. */
    private double pace;

    Bus(World world) {
        this.world = world;
    }

    void tick() {
        if (pace == 0) {
            pace = world.oneOf(List.of(0.15, 0.4, 0.8));
        }
        for (Valkey valkey : world.running) {
            if (valkey.listening && !valkey.frozen) {
                for (NodeEntry entry : List.copyOf(valkey.conf.peers.values())) {
                    ping(valkey, entry);
                }
            }
        }
    }

    void meet(Valkey one, Valkey other) {
        introduce(one, other.self);
        introduce(other, one.self);
        hear(one, other);
        hear(other, one);
    }

    void forget(Valkey valkey, String id) {
        valkey.conf.peers.remove(id);
        valkey.banned.put(id, world.now + BAN);
    }

    /** {@code CLUSTER SETSLOT NODE} on every server, as a person does once the keys have moved. */
    void setSlots(Valkey owner, Slots slots) {
        List<Valkey> others = world.running.stream()
                .filter(other -> other != owner && other.answers())
                .toList();
        others.stream()
                .filter(other -> !other.self.replica)
                .forEach(other -> world.clients.moveKeys(other, owner, world.clients.keysIn(slots, other.writes)));
        claim(owner, slots, others);
    }

    /** Takes slots with a new epoch and no vote. The others hear of it at once. */
    void claim(Valkey owner, Slots slots, List<Valkey> others) {
        others.forEach(other -> meet(owner, other));
        owner.conf
                .owners()
                .forEach(former -> former.slots = former == owner.self ? former.slots : former.slots.minus(slots));
        owner.self.slots = owner.self.slots.plus(slots);
        owner.conf.bumpEpoch();
        others.forEach(other -> meet(owner, other));
    }

    /** One peer gets a replica's last message as a blank primary only now, at an epoch that a collision gave it. */
    void deliverLate(Valkey replica) {
        List<Valkey> peers = world.running.stream()
                .filter(peer -> peer.answers() && peer.conf.peers.containsKey(replica.self.id))
                .toList();
        world.anyOf(peers).ifPresent(peer -> {
            NodeEntry entry = peer.conf.peers.get(replica.self.id);
            entry.replica = false;
            entry.follows = null;
            entry.epoch = ++replica.conf.currentEpoch;
            replica.conf.peers.values().stream()
                    .map(it -> world.answeringAt(it.podIp))
                    .filter(Objects::nonNull)
                    .forEach(other -> hear(other, replica));
        });
    }

    void broadcast(Valkey sender) {
        for (NodeEntry entry : sender.conf.peers.values()) {
            Valkey peer = world.answeringAt(entry.podIp);
            if (peer != null && peer != sender && world.chance(0.8)) {
                hear(peer, sender);
            }
        }
    }

    private void ping(Valkey valkey, NodeEntry entry) {
        Valkey peer = valkey.answers() ? world.answeringAt(entry.podIp) : null;
        if (peer == null) {
            entry.connected = false;
        } else if (!peer.self.id.equals(entry.id)) {
            entry.connected = false;
            entry.podIp = null;
        } else if (world.now - entry.heardAt > NODE_TIMEOUT / 2 || world.chance(pace)) {
            hear(valkey, peer);
            hear(peer, valkey);
            if (world.chance(0.2)) {
                gossip(valkey, peer);
            }
        }
    }

    private void introduce(Valkey valkey, NodeEntry node) {
        if (!valkey.conf.peers.containsKey(node.id) && valkey.banned.getOrDefault(node.id, 0L) <= world.now) {
            NodeEntry entry = new NodeEntry(node.id);
            entry.podIp = node.podIp;
            entry.replica = node.replica;
            entry.heardAt = world.now;
            valkey.conf.peers.put(node.id, entry);
        }
    }

    // Gossip gives a node's id, pod IP and role, but neither its slots, its primary nor its address for clients.
    private void gossip(Valkey valkey, Valkey sender) {
        for (NodeEntry rumour : sender.conf.peers.values()) {
            if (rumour.podIp != null && !rumour.id.equals(valkey.self.id)) {
                introduce(valkey, rumour);
                NodeEntry known = valkey.conf.peers.get(rumour.id);
                if (known != null && rumour.connected && known.isFailing(world.now)) {
                    known.podIp = rumour.podIp;
                }
            }
        }
    }

    private void hear(Valkey valkey, Valkey sender) {
        NodeEntry said = sender.self;
        NodeEntry entry = valkey.conf.peers.get(said.id);
        if (entry == null) {
            return;
        }
        entry.connected = true;
        entry.heardAt = world.now;
        entry.podIp = said.podIp;
        entry.clientIp = said.clientIp;
        valkey.conf.currentEpoch = Math.max(valkey.conf.currentEpoch, sender.conf.currentEpoch);
        if (said.replica) {
            if (!seemsStale(entry, sender)) {
                hearReplica(valkey, entry, said);
            }
            return;
        }
        if (entry.replica || entry.epoch != said.epoch || !entry.slots.equals(said.slots)) {
            learnClaim(valkey, entry, said);
            correct(sender, valkey);
        }
        if (!valkey.self.replica
                && !said.replica
                && valkey.self.epoch == said.epoch
                && valkey.self.id.compareTo(said.id) < 0) {
            valkey.conf.bumpEpoch();
        }
    }

    // A replica speaks at its primary's epoch. Valkey ignores it if it knew the sender as a later primary of that
    // shard.
    private static boolean seemsStale(NodeEntry known, Valkey sender) {
        NodeEntry primary = sender.conf.primary();
        return !known.replica && primary != null && known.family.equals(primary.family) && known.epoch > primary.epoch;
    }

    private void hearReplica(Valkey valkey, NodeEntry entry, NodeEntry said) {
        NodeEntry primary = said.follows.equals(valkey.self.id) ? valkey.self : valkey.conf.peers.get(said.follows);
        entry.replica = true;
        entry.slots = Slots.NONE;
        entry.family = said.family;
        entry.follows = primary == null ? null : primary.id;
        if (entry.id.equals(valkey.self.follows) && primary != null && primary != valkey.self) {
            valkey.follow(primary);
        }
    }

    // An UPDATE message tells a node with a stale claim who owns those slots now.
    private void correct(Valkey stale, Valkey informed) {
        for (NodeEntry owner : informed.conf.owners()) {
            NodeEntry entry = stale.conf.peers.get(owner.id);
            if (entry != null
                    && owner.epoch > stale.self.epoch
                    && owner.epoch > entry.epoch
                    && !owner.slots.within(stale.self.slots).isEmpty()) {
                learnClaim(stale, entry, owner);
            }
        }
    }

    private void learnClaim(Valkey valkey, NodeEntry entry, NodeEntry claim) {
        NodeEntry mine = valkey.self.replica ? valkey.conf.primary() : valkey.self;
        boolean hadSlots = mine != null && mine.ownsSlots();
        Slots won = claim.slots;
        Slots before = valkey.self.slots;
        for (NodeEntry owner : valkey.conf.owners()) {
            if (owner != entry && owner.epoch < claim.epoch) {
                boolean succeeded = owner.family.equals(claim.family) && !claim.slots.isEmpty();
                owner.slots = succeeded ? Slots.NONE : owner.slots.minus(claim.slots);
            } else if (owner != entry) {
                won = won.minus(owner.slots);
            }
        }
        entry.replica = false;
        entry.follows = null;
        entry.family = claim.family;
        entry.epoch = claim.epoch;
        entry.slots = won;
        if (!claim.family.equals(valkey.self.family) && !before.equals(valkey.self.slots)) {
            world.clients.drop(valkey, before.minus(valkey.self.slots));
        }
        if (!hadSlots || mine == entry || mine.ownsSlots()) {
            return;
        }
        // With cluster-allow-replica-migration off, a server follows the winner only within its own family.
        if (claim.family.equals(valkey.self.family)) {
            world.event("valkey", valkey + " now follows " + entry.id);
            valkey.follow(entry);
        } else if (!valkey.self.replica) {
            world.event("valkey", valkey + " loses its last slots to " + entry.id);
        }
    }
}
