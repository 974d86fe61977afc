package dev.baton.controller.model;

import static org.assertj.core.api.Assertions.assertThat;

import dev.baton.controller.model.server.Slots;
import java.util.BitSet;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.stream.IntStream;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.Combinators;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import net.jqwik.api.constraints.IntRange;

/** Holds {@link Slots} to a plain bit set. */
class SlotsTest {
    private static final String SEED = "16384";

    @Property(seed = SEED)
    void holdsExactlyItsRangesSortedAndApart(@ForAll("ranges") List<Slots.Range> ranges) {
        Slots slots = new Slots(ranges);

        assertThat(bits(slots.ranges())).isEqualTo(bits(ranges));
        assertThat(slots.size()).isEqualTo(bits(ranges).cardinality());
        for (int i = 1; i < slots.ranges().size(); i++) {
            assertThat(slots.ranges().get(i).first())
                    .isGreaterThan(slots.ranges().get(i - 1).last() + 1);
        }
    }

    @Property(seed = SEED)
    void plusIsUnion(@ForAll("slots") Slots one, @ForAll("slots") Slots other) {
        assertThat(bits(one.plus(other).ranges())).isEqualTo(combined(one, BitSet::or, other));
    }

    @Property(seed = SEED)
    void minusIsDifference(@ForAll("slots") Slots one, @ForAll("slots") Slots other) {
        assertThat(bits(one.minus(other).ranges())).isEqualTo(combined(one, BitSet::andNot, other));
    }

    @Property(seed = SEED)
    void withinIsIntersection(@ForAll("slots") Slots one, @ForAll("slots") Slots other) {
        assertThat(bits(one.within(other).ranges())).isEqualTo(combined(one, BitSet::and, other));
    }

    @Property(seed = SEED)
    void readsWhatItPrints(@ForAll("slots") Slots slots) {
        assertThat(Slots.parse(slots.toString())).isEqualTo(slots);
        assertThat(Slots.parse(slots.toString().replace(',', ' '))).isEqualTo(slots);
    }

    @Property(seed = SEED)
    void evenSharesDealEverySlotOnce(@ForAll @IntRange(min = 1, max = 500) int shards) {
        List<Slots> shares = IntStream.range(0, shards)
                .mapToObj(shard -> Slots.evenShare(shard, shards))
                .toList();
        var sizes = shares.stream().mapToInt(Slots::size).summaryStatistics();

        assertThat(shares.stream().reduce(Slots.NONE, Slots::plus)).isEqualTo(Slots.ALL);
        assertThat(sizes.getSum()).isEqualTo(Slots.COUNT);
        assertThat(sizes.getMax() - sizes.getMin()).isLessThanOrEqualTo(1);
    }

    // Ends are often drawn from a few neighbours, so that ranges touch and overlap by one.
    @Provide
    Arbitrary<List<Slots.Range>> ranges() {
        Arbitrary<Integer> end = Arbitraries.oneOf(
                Arbitraries.integers().between(0, 12), Arbitraries.integers().between(0, Slots.COUNT - 1));
        return Combinators.combine(end, end)
                .as((one, other) -> new Slots.Range(Math.min(one, other), Math.max(one, other)))
                .list()
                .ofMaxSize(5);
    }

    @Provide
    Arbitrary<Slots> slots() {
        return ranges().map(Slots::new);
    }

    private static BitSet combined(Slots one, BiConsumer<BitSet, BitSet> operation, Slots other) {
        BitSet result = bits(one.ranges());
        operation.accept(result, bits(other.ranges()));
        return result;
    }

    private static BitSet bits(List<Slots.Range> ranges) {
        BitSet bits = new BitSet();
        ranges.forEach(range -> bits.set(range.first(), range.last() + 1));
        return bits;
    }
}
