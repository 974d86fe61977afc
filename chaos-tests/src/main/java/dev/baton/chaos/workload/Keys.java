package dev.baton.chaos.workload;

import io.lettuce.core.cluster.SlotHash;
import java.util.List;

/** Derives a ledger's keys and values from the numbers of its writes, so that it need not keep them in memory. */
record Keys(String ledger) {

    // Slot 0 is left to the scenarios that give a slot away by hand, which a server refuses while it has keys there.
    String single(int number) {
        String key = "ledger:" + ledger + ":" + number;
        while (SlotHash.getSlot(key) == 0) {
            key += "+";
        }
        return key;
    }

    /** Keys in the slot of {@link #single}. */
    List<String> group(int number) {
        String tag = "{" + single(number) + "}";
        return List.of(tag + "a", tag + "b", tag + "c");
    }

    int slot(int number) {
        return SlotHash.getSlot(single(number));
    }

    static String value(int number) {
        return "value-" + number;
    }
}
