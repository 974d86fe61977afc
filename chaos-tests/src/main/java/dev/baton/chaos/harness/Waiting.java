package dev.baton.chaos.harness;

import java.time.Duration;
import org.awaitility.Awaitility;
import org.awaitility.core.ConditionFactory;

/** Awaitility, set up for scenarios that run side by side. */
public final class Waiting {

    private Waiting() {}

    public static ConditionFactory upTo(Duration limit, String what) {
        return Awaitility.await(what)
                .atMost(limit)
                .pollDelay(Duration.ZERO)
                .pollInterval(Duration.ofMillis(250))
                .pollInSameThread()
                // That handler is global, and would blame one scenario for another's failure.
                .dontCatchUncaughtExceptions();
    }
}
