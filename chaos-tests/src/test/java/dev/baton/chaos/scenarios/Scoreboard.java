package dev.baton.chaos.scenarios;

import dev.baton.chaos.workload.LedgerReport;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Stream;

/** One row per scenario. The table, with the cause of each failure below it, is written when the last scenario has ended. */
final class Scoreboard implements AutoCloseable {
    private static final String ROW = "%-52s %-8s %12s %6s %14s %7s %13s";
    private static final int LONGEST_CAUSE = 900;

    enum Result {
        PASSED,
        FAILED,
        SKIPPED;

        @Override
        public String toString() {
            return name().toLowerCase(Locale.ROOT);
        }
    }

    record Row(LedgerReport ledger, Optional<Duration> timeToHeal) {}

    private final List<String> rows = new CopyOnWriteArrayList<>(List.of(
            ROW.formatted("Scenario", "Result", "Acknowledged", "Lost", "Longest stall", "Errors", "Time to heal")));

    private final List<String> failures = new CopyOnWriteArrayList<>();

    void explain(String scenario, Throwable failure) {
        String place = Stream.of(failure.getStackTrace())
                .filter(frame -> frame.getClassName().endsWith("Scenarios"))
                .map(frame -> " at " + frame.getFileName() + ":" + frame.getLineNumber())
                .findFirst()
                .orElse("");
        String cause = failure.toString().replaceAll("\\s+", " ");
        failures.add(scenario + " failed" + place + ": " + cause.substring(0, Math.min(cause.length(), LONGEST_CAUSE)));
    }

    void add(String scenario, Result result, List<Row> runs) {
        if (runs.isEmpty()) {
            rows.add(ROW.formatted(scenario, result, "-", "-", "-", "-", "-"));
        }
        for (Row run : runs) {
            LedgerReport ledger = run.ledger();
            rows.add(ROW.formatted(
                    scenario,
                    result,
                    ledger.acknowledged(),
                    ledger.lost().size(),
                    ledger.longestStallMillis() + " ms",
                    ledger.errors(),
                    run.timeToHeal()
                            .map(time -> String.format(Locale.ROOT, "%.1f s", time.toMillis() / 1000.0))
                            .orElse("-")));
        }
    }

    @Override
    public void close() throws IOException {
        Figures.write("all", Stream.concat(rows.stream(), failures.stream()).toList());
    }
}
