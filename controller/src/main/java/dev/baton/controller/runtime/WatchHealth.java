package dev.baton.controller.runtime;

import dev.baton.controller.model.Timings;
import io.javaoperatorsdk.operator.RegisteredController;
import io.javaoperatorsdk.operator.health.InformerHealthIndicator;
import io.javaoperatorsdk.operator.health.InformerWrappingEventSourceHealthIndicator;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Whether every watch is connected. JOSDK's own verdict says only that each has been so once. */
final class WatchHealth {
    private static final Logger LOG = LoggerFactory.getLogger(WatchHealth.class);

    private volatile long connectedNanos = System.nanoTime() - Timings.WATCH_REOPENS.toNanos();

    /** False until {@link #follow} is called. */
    boolean isSound() {
        return System.nanoTime() - connectedNanos < Timings.WATCH_REOPENS.toNanos();
    }

    /** Never returns. The controller must have started. */
    void follow(RegisteredController<?> controller) throws InterruptedException {
        boolean wasSound = true;
        while (true) {
            if (allConnected(controller)) {
                connectedNanos = System.nanoTime();
            }
            boolean sound = isSound();
            if (sound && !wasSound) {
                LOG.info("every watch is back");
            } else if (wasSound && !sound) {
                LOG.warn("a watch on the API server is broken");
            }
            wasSound = sound;
            Thread.sleep(Timings.WATCH_CHECK);
        }
    }

    @SuppressWarnings("removal") // JOSDK has nothing else that tells.
    private static boolean allConnected(RegisteredController<?> controller) {
        return controller.getControllerHealthInfo().informerEventSourceHealthIndicators().values().stream()
                .flatMap(WatchHealth::informers)
                .allMatch(informer -> informer.isRunning() && informer.isWatching());
    }

    private static Stream<InformerHealthIndicator> informers(InformerWrappingEventSourceHealthIndicator<?> source) {
        return source.informerHealthIndicators().values().stream();
    }
}
