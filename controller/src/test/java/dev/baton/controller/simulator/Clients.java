package dev.baton.controller.simulator;

import dev.baton.controller.model.member.Annotation;
import dev.baton.controller.model.server.Slots;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Writes to every shard, and keeps the ledger of what each shard owes. */
final class Clients {
    private final World world;
    private final Map<Integer, NodesConf> owners = new HashMap<>();
    private final Map<Integer, Writes> owed = new HashMap<>();
    /** The slot of each write's key, by its number. */
    private final List<Integer> slots = new ArrayList<>();

    Clients(World world) {
        this.world = world;
    }

    /** The acknowledged writes that no change of primary has lost yet. */
    Writes owedBy(int shard) {
        return owed.getOrDefault(shard, Writes.NONE);
    }

    /** Whether this is the node that last became the shard's primary, running or not. */
    boolean isOwner(int shard, @Nullable NodesConf conf) {
        return conf != null && owners.get(shard) == conf;
    }

    Optional<Valkey> primaryOf(int shard) {
        return world.running.stream()
                .filter(valkey -> isOwner(shard, valkey.conf) && valkey.listening && valkey.self.ownsSlots())
                .findFirst();
    }

    /** What a new primary lacks is lost. If Baton chose it, the {@link Referee} has judged that choice already. */
    void moveTo(Valkey primary) {
        int shard = primary.shard();
        lose(shard, owedBy(shard).minus(primary.writes));
        owners.put(shard, primary.conf);
        owed.put(shard, keysIn(primary.self.slots, primary.writes).plus(owedBy(shard)));
    }

    String ownerId(int shard) {
        return owners.get(shard).self.id;
    }

    Writes keysIn(Slots wanted, Writes among) {
        return among.stream()
                .filter(number -> wanted.contains(slots.get(number)))
                .boxed()
                .reduce(Writes.NONE, Writes::with, Writes::plus);
    }

    /** The debt follows the keys, so each shard's copies are judged by the slots that it has now. */
    void moveKeys(Valkey source, Valkey target, Writes keys) {
        Writes debt = owedBy(source.shard()).within(keys);
        source.writes = source.writes.minus(keys);
        owed.put(source.shard(), owedBy(source.shard()).minus(debt));
        // The target writes each key anew, so a snapshot from before a key left and came back does not hold it.
        Writes moved = Writes.NONE;
        Writes movedDebt = Writes.NONE;
        for (int key : keys.stream().toArray()) {
            moved = moved.with(slots.size());
            movedDebt = debt.numbers().testBit(key) ? movedDebt.with(slots.size()) : movedDebt;
            slots.add(slots.get(key));
        }
        target.writes = target.writes.plus(moved);
        if (isOwner(target.shard(), target.conf)) {
            owed.put(target.shard(), owedBy(target.shard()).plus(movedDebt));
        } else {
            lose(source.shard(), debt);
        }
    }

    /** A primary deletes the keys of slots that another shard has claimed. */
    void drop(Valkey primary, Slots taken) {
        Writes keys = keysIn(taken, primary.writes);
        primary.writes = primary.writes.minus(keys);
        if (isOwner(primary.shard(), primary.conf)) {
            lose(primary.shard(), owedBy(primary.shard()).within(keys));
        }
    }

    void lose(int shard, Writes lost) {
        if (lost.isEmpty()) {
            return;
        }
        String what = "shard " + shard + " has lost " + lost.count() + " writes";
        if (world.surprises == 0) {
            throw new Violation(Violation.Kind.LOST_WRITES_WITH_NO_FAULT, what);
        }
        world.note("clients", what);
        owed.put(shard, owedBy(shard).minus(lost));
    }

    /** A person has given this primary other shards' slots. Keys in them of which no copy is left anywhere are lost. */
    void writeOffDestroyed(Valkey primary) {
        Writes left = Stream.concat(
                        world.running.stream().map(valkey -> valkey.writes),
                        Stream.concat(
                                        world.kube.volumes.values().stream().map(volume -> volume.directory),
                                        world.kube.pods.values().stream().map(pod -> pod.directory))
                                .map(Directory::saved))
                .reduce(Writes.NONE, Writes::plus);
        for (int shard : List.copyOf(owed.keySet())) {
            if (shard != primary.shard()) {
                lose(shard, keysIn(primary.self.slots, owedBy(shard)).minus(left));
            }
        }
    }

    /** A shard with no slots owes what its members hold only until a person has discarded the last of them. */
    void writeOffStranded(int shard) {
        if (primaryOf(shard).isEmpty()
                && owners.containsKey(shard)
                && !owners.get(shard).self.ownsSlots()
                && world.kube.podsOf(shard).stream().allMatch(pod -> pod.discarded)) {
            lose(shard, owedBy(shard));
        }
    }

    void restarted(Valkey primary) {
        if (isOwner(primary.shard(), primary.conf)) {
            moveTo(primary);
        }
    }

    void handedOver(Valkey former) {
        former.calledUntil = world.now + world.oneOf(List.of(0, 1000, 4000, 8000));
    }

    void tick() {
        for (Valkey valkey : world.running) {
            if (!valkey.answers()) {
                continue;
            }
            if (valkey.self.replica && world.now < valkey.calledUntil) {
                valkey.redirects++;
            }
            if (valkey.self.ownsSlots()
                    && (!world.spec.replicated || world.unclustered.takesWrites(valkey))
                    && valkey.pausedUntil <= world.now
                    && valkey.takesRequests(world.now)
                    && !valkey.lacksRoomFor(1)) {
                Slots.Range range = world.oneOf(valkey.self.slots.ranges());
                write(valkey, world.between(range.first(), range.last()));
            }
        }
    }

    void write(Valkey primary, int slot) {
        int written = slots.size();
        slots.add(slot);
        int shard = primary.shard();
        if (primary.deposed && !primary.fenced) {
            primaryOf(shard)
                    .filter(successor -> !world.unclustered.routesTo(successor.pod)
                            && successor
                                    .pod
                                    .record
                                    .get(Annotation.POD_APPOINTED)
                                    .isEmpty())
                    .ifPresent(successor -> world.unclustered.forgetIfUnmet(successor, primary));
        }
        if (primary.deposed && !primary.fenced) {
            throw new Violation(Violation.Kind.MADE_SECOND_OWNER, primary + " takes writes beside its successor");
        }
        if (!world.spec.replicated
                && !isOwner(shard, primary.conf)
                && hasOutlivedItsSuccessor(primary)
                && !hasLostAllToOtherShards(primary)) {
            moveTo(primary);
        }
        primary.writes = primary.writes.with(written);
        if (isOwner(shard, primary.conf)) {
            owed.put(shard, owedBy(shard).with(written));
        }
    }

    private boolean hasLostAllToOtherShards(Valkey primary) {
        return owners.entrySet().stream()
                .filter(owner -> owner.getKey() != primary.shard())
                .filter(owner ->
                        primaryOf(owner.getKey()).isPresent() || Copies.canReturn(world, owner.getValue().self.id))
                .map(Map.Entry::getValue)
                .filter(owner -> owner.self.epoch > primary.self.epoch)
                .map(owner -> owner.self.slots)
                .reduce(primary.self.slots, Slots::minus)
                .isEmpty();
    }

    // A successor can die before anyone hears of it, or lose to a higher epoch that it had not heard of.
    private boolean hasOutlivedItsSuccessor(Valkey primary) {
        NodesConf successor = owners.get(primary.shard());
        return successor == null
                || !successor.self.ownsSlots()
                || successor.self.epoch < primary.self.epoch
                || (primaryOf(primary.shard()).isEmpty() && !Copies.canReturn(world, successor.self.id));
    }
}
