package dev.baton.controller.act;

import dev.baton.acl.Command;
import dev.baton.controller.model.member.SlotSizes;
import dev.baton.controller.model.server.Slots;
import dev.baton.controller.valkey.Connection;
import dev.baton.controller.valkey.Reply;
import dev.baton.controller.valkey.Request;
import dev.baton.controller.valkey.ValkeyException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;

/** Adds up the memory that the keys in some slots take. Valkey keeps no such figure. */
record SlotMeter(Connection maintainer) {
    // A pass must stay short, since it also holds up its cluster's repairs.
    private static final int KEYS_PER_PASS = 50_000;
    // A slot cannot be listed in parts. Beyond this many, its other keys are taken to be like those.
    private static final int KEYS_PER_SLOT = 20_000;
    private static final int PIPELINE = 1000;

    /** Measures the first of these slots, as many as one pass allows, and adds them to what is known. */
    SlotSizes measure(Slots slots, SlotSizes soFar, Instant now) throws ValkeyException {
        List<Integer> all = slots.stream().boxed().toList();
        List<List<Reply>> counts = new ArrayList<>();
        for (int database = 0; SlotActions.select(maintainer, database); database++) {
            counts.add(maintainer.send(all.stream()
                    .map(slot -> Request.of(Command.CLUSTER_COUNTKEYSINSLOT, slot.toString()))
                    .toList()));
        }
        int taken = 0;
        for (long keys = 0; taken < all.size() && keys < KEYS_PER_PASS; taken++) {
            for (List<Reply> database : counts) {
                keys += Math.min(database.get(taken).number(), KEYS_PER_SLOT);
            }
        }
        long bytes = 0;
        for (int database = 0; database < counts.size(); database++) {
            SlotActions.select(maintainer, database);
            for (int i = 0; i < taken; i++) {
                bytes += bytes(all.get(i), counts.get(database).get(i).number());
            }
        }
        Slots measured = slots.within(Slots.range(0, all.get(taken - 1)));
        return new SlotSizes(soFar.slots().plus(measured), soFar.bytes() + bytes, soFar.serverBytes(), now);
    }

    private long bytes(int slot, long count) throws ValkeyException {
        Request list = Request.of(Command.CLUSTER_GETKEYSINSLOT, String.valueOf(slot), String.valueOf(KEYS_PER_SLOT));
        List<Reply> keys = count == 0 ? List.of() : maintainer.send(list).items();
        long bytes = 0;
        for (int from = 0; from < keys.size(); from += PIPELINE) {
            List<Request> requests = keys.subList(from, Math.min(from + PIPELINE, keys.size())).stream()
                    .map(key -> new Request(
                            Command.MEMORY_USAGE, List.of(), List.of(key, new Reply("SAMPLES"), new Reply("100"))))
                    .toList();
            bytes += maintainer.send(requests).stream().mapToLong(Reply::number).sum();
        }
        return keys.size() < KEYS_PER_SLOT ? bytes : (long) ((double) bytes * count / KEYS_PER_SLOT);
    }
}
