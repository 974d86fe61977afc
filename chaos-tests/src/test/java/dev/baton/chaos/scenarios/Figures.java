package dev.baton.chaos.scenarios;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** Measurements by name. Each is written out with its median and its worst value. */
final class Figures {
    private static final Path REPORTS = Path.of("chaos-tests/target/scenario-reports");

    private final Map<String, List<Double>> samples = new LinkedHashMap<>();

    void add(String name, double value) {
        samples.computeIfAbsent(name, first -> new ArrayList<>()).add(value);
    }

    void time(String name, Runnable work) {
        long start = System.nanoTime();
        work.run();
        add(name + " (s)", (System.nanoTime() - start) / 1e9);
    }

    void write() throws IOException {
        List<String> rows =
                new ArrayList<>(List.of("%-62s %5s %9s %9s".formatted("Figure", "Runs", "Median", "Worst")));
        samples.forEach((name, values) -> {
            List<Double> sorted = values.stream().sorted().toList();
            rows.add(String.format(
                    Locale.ROOT,
                    "%-62s %5d %9.1f %9.1f",
                    name,
                    sorted.size(),
                    sorted.get(sorted.size() / 2),
                    sorted.getLast()));
        });
        write("figures", rows);
    }

    static void write(String name, List<String> rows) throws IOException {
        Files.createDirectories(REPORTS);
        Files.write(REPORTS.resolve(name + ".table"), rows);
    }
}
