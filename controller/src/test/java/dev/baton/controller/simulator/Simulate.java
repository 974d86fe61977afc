package dev.baton.controller.simulator;

import dev.baton.controller.plan.Planner;
import java.util.List;
import java.util.stream.LongStream;

/** The entry point of {@code make simulate}: {@code seeds N FROM} runs N seeds, and {@code seed N} replays one. */
public final class Simulate {
    private static final int FAILURES_SHOWN = 20;

    private Simulate() {}

    public static void main(String[] args) {
        long number = Long.parseLong(args[1]);
        boolean passed = args[0].equals("seed") ? replay(number) : run(Long.parseLong(args[2]), number);
        System.exit(passed ? 0 : 1);
    }

    /** One line for each of these seeds that ends in a violation. */
    static List<String> failures(long from, long seeds) {
        Planner planner = new Planner();
        return LongStream.range(from, from + seeds)
                .parallel()
                .boxed()
                .flatMap(seed -> Simulation.run(seed, planner).violation().stream()
                        .map(violation -> "make simulate SEED=" + seed + "  # " + violation.getMessage()))
                .toList();
    }

    private static boolean run(long from, long seeds) {
        List<String> failures = failures(from, seeds);
        failures.stream().limit(FAILURES_SHOWN).forEach(System.out::println);
        System.out.println(seeds + " seeds, " + failures.size() + " failed");
        return failures.isEmpty();
    }

    private static boolean replay(long seed) {
        Simulation.Outcome outcome = Simulation.run(seed, new Planner());
        outcome.trace().forEach(System.out::println);
        return outcome.violation().isEmpty();
    }
}
