package dev.baton.controller.plan.steps.backup;

import dev.baton.controller.model.server.Slots;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

/** Shares out the slots in which a backup has no keys, in as few ranges as it can. */
final class EmptySlots {
    private EmptySlots() {}

    /**
     * A slot goes to the shard that had it. If the backup does not tell, it goes with the slot before it.
     *
     * @return what each shard lacks
     */
    static List<Slots> share(List<Slots> claimed, List<Slots> told) {
        Slots open = Slots.ALL.minus(Slots.union(claimed.stream()));
        List<Slots> owned = new ArrayList<>();
        for (int i = 0; i < claimed.size(); i++) {
            owned.add(claimed.get(i).plus(told.get(i).within(open)));
            open = open.minus(told.get(i));
        }
        List<Slots> known = List.copyOf(owned);
        for (Slots.Range gap : open.ranges()) {
            int neighbour = gap.first() == 0 ? gap.last() + 1 : gap.first() - 1;
            int shard = IntStream.range(0, known.size())
                    .filter(i -> known.get(i).contains(neighbour))
                    .findFirst()
                    .orElse(0);
            owned.set(shard, owned.get(shard).plus(Slots.range(gap.first(), gap.last())));
        }
        return IntStream.range(0, owned.size())
                .mapToObj(i -> owned.get(i).minus(claimed.get(i)))
                .toList();
    }
}
