package dev.baton.chaos.workload;

import io.lettuce.core.cluster.SlotHash;
import java.time.Duration;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.BiConsumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** An application that writes through a client and counts the errors that reach it. */
final class Application {

    private static final Logger LOG = LoggerFactory.getLogger(Application.class);
    private static final Duration BUSY_INTERVAL = Duration.ofMillis(50);
    private static final int ANSWER_SECONDS = 15;
    private static final int ERRORS_KEPT = 3;
    /** A shard owns at least 163 slots in a row, so one key in each band of 64 reaches them all. */
    private static final int BAND = 64;

    private final String name;
    private final BiConsumer<String, String> client;
    private final ExecutorService calls = Executors.newCachedThreadPool();
    private final List<String> firstErrors = new ArrayList<>();
    private int succeeded;
    private int errors;
    private long slowestNanos;

    Application(String name, BiConsumer<String, String> client) {
        this.name = name;
        this.client = client;
    }

    /** Writes 20 times a second until the pace ends. */
    ApplicationReport runBusy(Pace pace) throws InterruptedException {
        long took = 0;
        for (int i = 0; pace.next(BUSY_INTERVAL.minusNanos(took)); i++) {
            took = write(name + ":" + i);
        }
        return report();
    }

    /** Does nothing until the pace ends, then writes to every shard. */
    ApplicationReport runIdle(Pace pace) throws InterruptedException {
        pace.awaitEnd();
        BitSet bands = new BitSet();
        for (int i = 0; bands.cardinality() < SlotHash.SLOT_COUNT / BAND && errors < ERRORS_KEPT; i++) {
            String key = name + ":" + i;
            int band = SlotHash.getSlot(key) / BAND;
            if (!bands.get(band)) {
                bands.set(band);
                write(key);
            }
        }
        return report();
    }

    private long write(String key) throws InterruptedException {
        long start = System.nanoTime();
        Future<?> call = calls.submit(() -> client.accept(key, "value"));
        try {
            call.get(ANSWER_SECONDS, TimeUnit.SECONDS);
            succeeded++;
        } catch (ExecutionException e) {
            error(String.valueOf(e.getCause()));
        } catch (TimeoutException e) {
            call.cancel(true);
            error("no answer in " + ANSWER_SECONDS + " s");
        }
        long took = System.nanoTime() - start;
        slowestNanos = Math.max(slowestNanos, took);
        return took;
    }

    private void error(String text) {
        LOG.warn("{}: {}", name, text);
        if (errors++ < ERRORS_KEPT) {
            firstErrors.add(text);
        }
    }

    private ApplicationReport report() {
        calls.shutdown();
        return new ApplicationReport(
                name, succeeded, errors, Duration.ofNanos(slowestNanos).toMillis(), List.copyOf(firstErrors));
    }
}
