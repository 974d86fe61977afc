package dev.baton.controller.simulator;

import dev.baton.controller.model.server.Slots;
import dev.baton.controller.model.server.Transfers;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;

/** Slots marked MIGRATING or IMPORTING. Valkey replicates the marks, so here they belong to a shard. */
final class SlotMarks {
    /** A mark on one shard, which names the shard at the other end. */
    private record Mark(int shard, int slot, boolean exporting, int other) {}

    private final World world;
    private final List<Mark> marks = new ArrayList<>();

    SlotMarks(World world) {
        this.world = world;
    }

    /** Does what {@code valkey-cli --cluster reshard} does with a slot that holds keys, and stops somewhere. */
    void abandonMove(Valkey source, Valkey target) {
        int slot = source.self.slots.ranges().getLast().last();
        if (!marks.isEmpty() || world.migrations.involve(source.shard()) || world.migrations.involve(target.shard())) {
            return;
        }
        int steps = world.between(1, 4);
        world.clients.write(source, slot);
        Writes early = world.clients.keysIn(Slots.range(slot, slot), source.writes);
        world.clients.write(source, slot);
        marks.add(new Mark(target.shard(), slot, false, source.shard()));
        if (steps >= 2) {
            marks.add(new Mark(source.shard(), slot, true, target.shard()));
        }
        if (steps >= 3) {
            world.clients.moveKeys(source, target, early);
        }
        if (steps == 4) {
            world.migrations.handOn(source, target, Slots.range(slot, slot));
            close(target.shard(), slot);
        }
    }

    /** As a person does: the slot's keys go to its owner, and the marks are cleared on the primaries that answer. */
    void settle() {
        for (Mark mark : marks) {
            world.running.stream()
                    .filter(it -> it.answers() && it.self.slots.contains(mark.slot()))
                    .findFirst()
                    .ifPresent(owner -> world.bus.setSlots(owner, Slots.range(mark.slot(), mark.slot())));
        }
        marks.removeIf(mark -> world.runningIn(mark.shard()).stream().anyMatch(it -> it.answers() && !it.self.replica));
    }

    void close(int shard, int slot) {
        marks.removeIf(mark -> mark.shard() == shard && mark.slot() == slot);
    }

    /** A mark goes with the last server of its shard. */
    boolean isEmpty() {
        return marks.stream().noneMatch(mark -> world.running.stream().anyMatch(it -> it.shard() == mark.shard()));
    }

    Transfers seenBy(Valkey primary, List<Transfers.Job> jobs) {
        Map<Integer, String> exporting = new TreeMap<>();
        Set<Integer> importing = new TreeSet<>();
        for (Mark mark : marks) {
            if (mark.shard() == primary.shard() && mark.exporting()) {
                exporting.put(mark.slot(), world.clients.ownerId(mark.other()));
            } else if (mark.shard() == primary.shard()) {
                importing.add(mark.slot());
            }
        }
        return new Transfers(jobs, exporting, importing);
    }
}
