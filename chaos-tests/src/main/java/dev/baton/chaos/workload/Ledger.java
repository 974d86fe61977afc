package dev.baton.chaos.workload;

import static java.util.stream.Collectors.toSet;

import dev.baton.chaos.workload.LedgerReport.LostWrite;
import dev.baton.chaos.workload.Store.Read;
import io.lettuce.core.cluster.SlotHash;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.LongAccumulator;
import java.util.stream.IntStream;

/** Writes keys that are never written twice, then reads back each one that was acknowledged. */
final class Ledger {

    private static final int WRITERS = 4;

    private static final int MAX_WRITES = 600_000;
    private static final int READ_BATCH = 1000;
    private static final Duration READ_AGAIN = Duration.ofMillis(250);

    private record Entry(int number, long acknowledgedAtMillis) {}

    private final Store store;
    private final Duration interval;
    private final Pace pace;
    private final LongAccumulator lapStallNanos = new LongAccumulator(Math::max, 0);
    private final String prefix;
    private final AtomicInteger attempted = new AtomicInteger();
    private final AtomicInteger failed = new AtomicInteger();
    private final AtomicInteger unknown = new AtomicInteger();
    private final Queue<Entry> acknowledged = new ConcurrentLinkedQueue<>();
    private final LongAccumulator longestStallNanos = new LongAccumulator(Math::max, 0);
    private final List<Thread> writers = new ArrayList<>();

    /** Its keys contain the name, so no other ledger of the same store may have it. */
    Ledger(String name, Store store, Duration interval, Duration limit) {
        this.prefix = "ledger:" + name + ":";
        this.interval = interval;
        this.store = store;
        this.pace = new Pace(limit);
    }

    void start() {
        IntStream.range(0, WRITERS)
                .forEach(
                        i -> writers.add(Thread.ofPlatform().name("ledger-" + i).start(this::write)));
    }

    int acknowledged() {
        return acknowledged.size();
    }

    /** The longest stall since this was last asked. */
    Duration lap() {
        return Duration.ofNanos(lapStallNanos.getThenReset());
    }

    /** Stops writing and reads back, asking again for unreadable keys for as long as {@code patience}. */
    LedgerReport finish(Duration patience) throws InterruptedException {
        boolean ranOut = pace.expired() || attempted.get() > MAX_WRITES;
        pace.stop();
        for (Thread writer : writers) {
            writer.join();
        }
        List<Entry> entries = List.copyOf(acknowledged);
        return new LedgerReport(
                entries.size(),
                failed.get(),
                unknown.get(),
                Duration.ofNanos(longestStallNanos.get()).toMillis(),
                entries.stream().map(this::slot).collect(toSet()),
                readBack(entries, new Pace(patience)),
                ranOut);
    }

    private void write() {
        long waitingSince = 0;
        boolean waiting = false;
        while (pace.next(interval)) {
            int number = attempted.incrementAndGet();
            if (number > MAX_WRITES) {
                return;
            }
            if (!waiting) {
                waitingSince = System.nanoTime();
            }
            Store.Write outcome = store.write(key(number), value(number));
            long stall = System.nanoTime() - waitingSince;
            longestStallNanos.accumulate(stall);
            lapStallNanos.accumulate(stall);
            waiting = outcome != Store.Write.ACKNOWLEDGED;
            switch (outcome) {
                case ACKNOWLEDGED -> acknowledged.add(new Entry(number, System.currentTimeMillis()));
                case FAILED -> failed.incrementAndGet();
                case UNKNOWN -> unknown.incrementAndGet();
            }
        }
    }

    private List<LostWrite> readBack(List<Entry> entries, Pace patience) {
        List<LostWrite> lost = new ArrayList<>();
        List<Entry> unread = entries;
        do {
            List<Entry> again = new ArrayList<>();
            for (int from = 0; from < unread.size(); from += READ_BATCH) {
                List<Entry> batch = unread.subList(from, Math.min(from + READ_BATCH, unread.size()));
                if (patience.expired()) {
                    again.addAll(batch);
                } else {
                    check(batch, lost, again);
                }
            }
            unread = again;
        } while (!unread.isEmpty() && patience.next(READ_AGAIN));
        unread.forEach(entry -> lost.add(new LostWrite(slot(entry), entry.acknowledgedAtMillis(), true)));
        return lost;
    }

    private void check(List<Entry> batch, List<LostWrite> lost, List<Entry> unread) {
        List<Read> reads =
                store.read(batch.stream().map(entry -> key(entry.number())).toList());
        for (int i = 0; i < batch.size(); i++) {
            Entry entry = batch.get(i);
            if (reads.get(i) instanceof Read.Unreadable) {
                unread.add(entry);
            } else if (!reads.get(i).equals(new Read.Found(value(entry.number())))) {
                lost.add(new LostWrite(slot(entry), entry.acknowledgedAtMillis(), false));
            }
        }
    }

    // Slot 0 is left to the scenarios that give a slot away by hand, which a server refuses while it has keys there.
    private String key(int number) {
        String key = prefix + number;
        while (SlotHash.getSlot(key) == 0) {
            key += "+";
        }
        return key;
    }

    private static String value(int number) {
        return "value-" + number;
    }

    private int slot(Entry entry) {
        return SlotHash.getSlot(key(entry.number()));
    }
}
