package dev.baton.controller.model.server;

import static java.util.Comparator.comparingInt;
import static java.util.stream.Collectors.joining;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** A set of hash slots, held as sorted ranges that neither touch nor overlap. */
public record Slots(List<Range> ranges) {

    public static final int COUNT = 16384;
    public static final Slots NONE = new Slots(List.of());
    public static final Slots ALL = range(0, COUNT - 1);

    /** The slots from {@code first} to {@code last}, both included. */
    public record Range(int first, int last) {
        public Range {
            if (first < 0 || first > last || last >= COUNT) {
                throw new IllegalArgumentException("not a slot range: " + first + "-" + last);
            }
        }

        public int size() {
            return last - first + 1;
        }

        /** Its first slots, up to that many. */
        public Slots head(int count) {
            return range(first, Math.min(last, first + count - 1));
        }

        /** Its last slots, up to that many. */
        public Slots tail(int count) {
            return range(Math.max(first, last - count + 1), last);
        }

        @Override
        public String toString() {
            return first == last ? String.valueOf(first) : first + "-" + last;
        }
    }

    public Slots {
        ranges = List.copyOf(ranges.size() < 2 ? ranges : merge(ranges));
    }

    private static List<Range> merge(List<Range> ranges) {
        List<Range> sorted = new ArrayList<>(ranges);
        sorted.sort(comparingInt(Range::first));
        List<Range> merged = new ArrayList<>();
        for (Range next : sorted) {
            if (!merged.isEmpty() && next.first() <= merged.getLast().last() + 1) {
                Range last = merged.removeLast();
                merged.add(new Range(last.first(), Math.max(last.last(), next.last())));
            } else {
                merged.add(next);
            }
        }
        return merged;
    }

    public static Slots range(int first, int last) {
        return new Slots(List.of(new Range(first, last)));
    }

    /** One shard's part when all slots are dealt out evenly. */
    public static Slots evenShare(int shard, int shards) {
        return shard >= shards ? NONE : range(shard * COUNT / shards, (shard + 1) * COUNT / shards - 1);
    }

    /** Reads ranges such as {@code 0-99,200}, separated by commas or spaces. */
    public static Slots parse(String text) {
        List<Range> ranges = new ArrayList<>();
        for (String part : text.split("[, ]", -1)) {
            if (!part.isEmpty()) {
                String[] ends = part.split("-", 2);
                ranges.add(new Range(Integer.parseInt(ends[0]), Integer.parseInt(ends[ends.length - 1])));
            }
        }
        return ranges.isEmpty() ? NONE : new Slots(ranges);
    }

    public boolean isEmpty() {
        return ranges.isEmpty();
    }

    public int size() {
        return ranges.stream().mapToInt(Range::size).sum();
    }

    public IntStream stream() {
        return ranges.stream().flatMapToInt(range -> IntStream.rangeClosed(range.first(), range.last()));
    }

    public boolean contains(int slot) {
        return ranges.stream().anyMatch(range -> range.first() <= slot && slot <= range.last());
    }

    /** The first and last slot of each range, as commands take them. */
    public List<String> bounds() {
        return ranges.stream()
                .flatMap(range -> Stream.of(range.first(), range.last()))
                .map(String::valueOf)
                .toList();
    }

    public static Slots union(Stream<Slots> parts) {
        return new Slots(parts.flatMap(part -> part.ranges.stream()).toList());
    }

    public Slots plus(Slots other) {
        if (isEmpty() || other.isEmpty()) {
            return isEmpty() ? other : this;
        }
        return union(Stream.of(this, other));
    }

    public Slots minus(Slots other) {
        if (isEmpty() || other.isEmpty()) {
            return this;
        }
        List<Range> left = new ArrayList<>();
        for (Range range : ranges) {
            int from = range.first();
            for (Range cut : other.ranges) {
                if (cut.last() >= from && cut.first() <= range.last()) {
                    if (cut.first() > from) {
                        left.add(new Range(from, cut.first() - 1));
                    }
                    from = cut.last() + 1;
                }
            }
            if (from <= range.last()) {
                left.add(new Range(from, range.last()));
            }
        }
        return new Slots(left);
    }

    public Slots within(Slots other) {
        return minus(minus(other));
    }

    @Override
    public String toString() {
        return ranges.stream().map(Range::toString).collect(joining(","));
    }
}
