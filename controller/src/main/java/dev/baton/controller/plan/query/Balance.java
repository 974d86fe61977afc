package dev.baton.controller.plan.query;

import static java.util.Comparator.comparingInt;

import dev.baton.controller.model.server.Slots;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;

/**
 * Which slots to move next so that the shards end up even. Only shards with too many give, and only those with too few
 * take, so the fewest slots move. Slots that border the taker's go first, which mends the cuts of earlier scaling.
 */
public final class Balance {
    /** A move that fails starts again from nothing, and its source buffers every write to these slots meanwhile. */
    static final int MOST_AT_ONCE = 2048;

    public record Transfer(int from, int to, Slots slots) {
        /** At most this many of its slots, from the end that borders the taker's if one does. */
        Transfer limitedTo(int count, Slots takers) {
            Slots.Range range = slots.ranges().getFirst();
            return new Transfer(from, to, takers.contains(range.first() - 1) ? range.head(count) : range.tail(count));
        }
    }

    private Balance() {}

    /** The next transfer, given each shard's slots and how many of the first shards are to stay. */
    static Optional<Transfer> next(List<Slots> owned, int wanted) {
        int[] surplus = surplus(owned, wanted);
        int[] givers = IntStream.range(0, surplus.length)
                .filter(shard -> surplus[shard] > 0)
                .toArray();
        int[] takers = IntStream.range(0, surplus.length)
                .filter(shard -> surplus[shard] < 0)
                .toArray();
        if (givers.length == 0 || takers.length == 0) {
            return Optional.empty();
        }
        for (int to : takers) {
            for (int from : givers) {
                int count = Math.min(MOST_AT_ONCE, Math.min(surplus[from], -surplus[to]));
                for (Slots.Range range : owned.get(from).ranges()) {
                    if (owned.get(to).contains(range.first() - 1)) {
                        return Optional.of(new Transfer(from, to, range.head(count)));
                    }
                    if (owned.get(to).contains(range.last() + 1)) {
                        return Optional.of(new Transfer(from, to, range.tail(count)));
                    }
                }
            }
        }
        int from = givers[0];
        int to = takers[0];
        Slots.Range smallest = owned.get(from).ranges().stream()
                .min(comparingInt(Slots.Range::size))
                .orElseThrow();
        return Optional.of(new Transfer(
                from, to, smallest.tail(Math.min(MOST_AT_ONCE, Math.min(surplus[from], -surplus[to])))));
    }

    /** The same slots, or as many as each lacks, for the other shards that are to take some. */
    static List<Transfer> alternatives(List<Slots> owned, int wanted, Transfer first) {
        int[] surplus = surplus(owned, wanted);
        Slots.Range range = first.slots().ranges().getFirst();
        return IntStream.range(0, surplus.length)
                .filter(to -> surplus[to] < 0 && to != first.to())
                .mapToObj(to -> new Transfer(first.from(), to, range.head(-surplus[to])))
                .toList();
    }

    // The slots that do not divide evenly stay with the shards that have the most.
    private static int[] surplus(List<Slots> owned, int wanted) {
        int[] surplus = owned.stream().mapToInt(Slots::size).toArray();
        List<Integer> largestFirst = IntStream.range(0, wanted)
                .boxed()
                .sorted(comparingInt(shard -> -surplus[shard]))
                .toList();
        for (int rank = 0; rank < wanted; rank++) {
            surplus[largestFirst.get(rank)] -= Slots.COUNT / wanted + (rank < Slots.COUNT % wanted ? 1 : 0);
        }
        return surplus;
    }
}
