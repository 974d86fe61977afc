package dev.baton.chaos.workload;

import java.time.Duration;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;

/** Bounds the workload's loops in rate and in time, and ends them all at once. */
final class Pace {

    private final CountDownLatch stopped = new CountDownLatch(1);
    private final long deadline;

    Pace(Duration limit) {
        deadline = System.nanoTime() + limit.toNanos();
    }

    /** Waits for the interval, then tells whether to go on. */
    boolean next(Duration interval) {
        try {
            return !stopped.await(interval.toNanos(), TimeUnit.NANOSECONDS) && !expired();
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            return false;
        }
    }

    void awaitEnd() {
        next(Duration.ofNanos(deadline - System.nanoTime()));
    }

    boolean expired() {
        return System.nanoTime() - deadline > 0;
    }

    void stop() {
        stopped.countDown();
    }
}
