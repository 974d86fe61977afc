package dev.baton.controller.plan.steps.backup;

import static org.assertj.core.api.Assertions.assertThat;

import dev.baton.controller.model.server.Slots;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;

class EmptySlotsTest {

    @Property(seed = "1")
    void everySlotEndsUpWithOneOwnerAndAKnownLayoutComesBack(
            @ForAll @IntRange(min = 1, max = 9) int shards,
            @ForAll Set<@IntRange(min = 0, max = 16383) Integer> withKeys,
            @ForAll boolean known) {
        List<Slots> layout = IntStream.range(0, shards)
                .mapToObj(shard -> Slots.evenShare(shard, shards))
                .toList();
        Slots used = Slots.union(withKeys.stream().map(slot -> Slots.range(slot, slot)));
        List<Slots> claimed = layout.stream().map(used::within).toList();

        List<Slots> due = EmptySlots.share(claimed, known ? layout : Collections.nCopies(shards, Slots.NONE));

        List<Slots> owned = IntStream.range(0, shards)
                .mapToObj(shard -> claimed.get(shard).plus(due.get(shard)))
                .toList();
        assertThat(Slots.union(owned.stream())).isEqualTo(Slots.ALL);
        assertThat(due.stream().mapToInt(Slots::size).sum()).isEqualTo(Slots.COUNT - used.size());
        assertThat(owned).allMatch(slots -> slots.ranges().size() <= 1);
        assertThat(!known || owned.equals(layout)).isTrue();
    }
}
