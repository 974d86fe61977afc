package dev.baton.chaos.workload;

import static java.util.stream.Collectors.toSet;

import dev.baton.chaos.workload.Store.Reply;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.LongAccumulator;

/** Makes a mix of writes, then reads their keys back to find the acknowledged ones that were lost. */
final class Ledger {

    private static final int WRITERS = 4;

    private static final int MAX_WRITES = 600_000;

    private final Store store;
    private final Duration interval;
    private final Pace pace;
    private final LongAccumulator lapStallNanos = new LongAccumulator(Math::max, 0);
    private final Keys keys;
    private final AtomicInteger attempted = new AtomicInteger();
    private final AtomicInteger failed = new AtomicInteger();
    private final AtomicInteger unknown = new AtomicInteger();
    private final AtomicInteger acknowledged = new AtomicInteger();
    private final LongAccumulator longestStallNanos = new LongAccumulator(Math::max, 0);
    private final List<Writer> writers = new ArrayList<>();
    private final List<Thread> threads = new ArrayList<>();

    /** Its keys contain the name, so no other ledger of the same store may have it. */
    Ledger(String name, Store store, Duration interval, Duration limit) {
        this.keys = new Keys(name);
        this.interval = interval;
        this.store = store;
        this.pace = new Pace(limit);
    }

    void start() {
        for (int i = 0; i < WRITERS; i++) {
            Writer writer = new Writer(store, keys);
            writers.add(writer);
            threads.add(Thread.ofPlatform().name("ledger-" + i).start(() -> write(writer)));
        }
    }

    int acknowledged() {
        return acknowledged.get();
    }

    /** The longest stall since this was last asked. */
    Duration lap() {
        return Duration.ofNanos(lapStallNanos.getThenReset());
    }

    /** Stops writing and reads back, asking again for unreadable keys for as long as {@code patience}. */
    LedgerReport finish(Duration patience) throws InterruptedException {
        boolean ranOut = pace.expired() || attempted.get() > MAX_WRITES;
        pace.stop();
        for (Thread thread : threads) {
            thread.join();
        }
        List<History> histories =
                writers.stream().flatMap(writer -> writer.histories().stream()).toList();
        return new LedgerReport(
                acknowledged.get(),
                failed.get(),
                unknown.get(),
                Duration.ofNanos(longestStallNanos.get()).toMillis(),
                histories.stream()
                        .filter(history -> !history.acknowledged().isEmpty())
                        .map(history -> keys.slot(history.number()))
                        .collect(toSet()),
                new ReadBack(store, keys).lost(histories, new Pace(patience)),
                ranOut);
    }

    private void write(Writer writer) {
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
            Reply reply = writer.write(number);
            long stall = System.nanoTime() - waitingSince;
            longestStallNanos.accumulate(stall);
            lapStallNanos.accumulate(stall);
            waiting = !(reply instanceof Reply.Acknowledged);
            tally(reply).incrementAndGet();
        }
    }

    private AtomicInteger tally(Reply reply) {
        return switch (reply) {
            case Reply.Acknowledged it -> acknowledged;
            case Reply.Failed it -> failed;
            case Reply.Unknown it -> unknown;
        };
    }
}
