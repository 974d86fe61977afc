package dev.baton.controller.plan.query;

import static org.assertj.core.api.Assertions.assertThat;

import dev.baton.controller.model.server.Slots;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import net.jqwik.api.constraints.IntRange;
import net.jqwik.api.constraints.Size;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class BalanceTest {
    private static final String SEED = "16384";

    @Property(seed = SEED, tries = 200)
    void endsEven(@ForAll("layouts") List<Slots> start, @ForAll @IntRange(min = 1, max = 12) int wanted) {
        List<Slots> owned = new ArrayList<>(start);
        balance(owned, wanted);

        var sizes = owned.stream().limit(wanted).mapToInt(Slots::size).summaryStatistics();
        assertThat(Slots.union(owned.stream().limit(wanted))).isEqualTo(Slots.ALL);
        assertThat(sizes.getSum()).isEqualTo(Slots.COUNT);
        assertThat(sizes.getMax() - sizes.getMin()).isLessThanOrEqualTo(1);
    }

    @Property(seed = SEED, tries = 200)
    void movesTheFewestSlots(@ForAll("layouts") List<Slots> start, @ForAll @IntRange(min = 1, max = 12) int wanted) {
        // A shard can keep one share at most, and a few can keep one slot more.
        int share = Slots.COUNT / wanted;
        List<Integer> staying = start.stream().limit(wanted).map(Slots::size).toList();
        long kept = staying.stream().mapToInt(size -> Math.min(size, share)).sum()
                + Math.min(
                        Slots.COUNT % wanted,
                        staying.stream().filter(size -> size > share).count());

        assertThat(balance(new ArrayList<>(start), wanted)).isEqualTo(Slots.COUNT - kept);
    }

    @Property(seed = SEED, tries = 30)
    void repeatedScalingKeepsRangesFew(@ForAll @Size(200) List<@IntRange(min = 3, max = 12) Integer> edits) {
        List<Slots> owned = new ArrayList<>(List.of(Slots.ALL));
        for (int wanted : edits) {
            balance(owned, wanted);
            assertThat(owned.stream().mapToInt(slots -> slots.ranges().size()).sum())
                    .isLessThanOrEqualTo(60);
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 2, 3, 7, 500})
    void aNewClusterIsEvenAlready(int shards) {
        List<Slots> owned = IntStream.range(0, shards)
                .mapToObj(shard -> Slots.evenShare(shard, shards))
                .toList();

        assertThat(Balance.next(owned, shards)).isEmpty();
    }

    /** Up to eight shards, among which random ranges are dealt in turn. */
    @Provide
    Arbitrary<List<Slots>> layouts() {
        return Arbitraries.integers()
                .between(1, 8)
                .flatMap(shards -> Arbitraries.integers()
                        .between(1, Slots.COUNT - 1)
                        .set()
                        .ofMaxSize(16)
                        .map(cuts -> deal(cuts, shards)));
    }

    private static List<Slots> deal(Set<Integer> cuts, int shards) {
        List<Integer> starts =
                Stream.concat(Stream.of(0, Slots.COUNT), cuts.stream()).sorted().toList();
        List<Slots> owned = new ArrayList<>(Collections.nCopies(shards, Slots.NONE));
        for (int i = 0; i + 1 < starts.size(); i++) {
            owned.set(i % shards, owned.get(i % shards).plus(Slots.range(starts.get(i), starts.get(i + 1) - 1)));
        }
        return owned;
    }

    /** Makes every transfer, and returns how many slots moved. */
    private static long balance(List<Slots> owned, int wanted) {
        while (owned.size() < wanted) {
            owned.add(Slots.NONE);
        }
        long moved = 0;
        for (var next = Balance.next(owned, wanted); next.isPresent(); next = Balance.next(owned, wanted)) {
            Balance.Transfer transfer = next.get();
            moved += transfer.slots().size();
            assertThat(transfer.slots().size()).isBetween(1, Balance.MOST_AT_ONCE);
            assertThat(transfer.slots().minus(owned.get(transfer.from()))).isEqualTo(Slots.NONE);
            assertThat(moved).isLessThanOrEqualTo(Slots.COUNT);
            owned.set(transfer.from(), owned.get(transfer.from()).minus(transfer.slots()));
            owned.set(transfer.to(), owned.get(transfer.to()).plus(transfer.slots()));
        }
        return moved;
    }
}
