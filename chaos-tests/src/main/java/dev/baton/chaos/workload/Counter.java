package dev.baton.chaos.workload;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** A key that is incremented. A replay or an unanswered increment can raise it, so only too low a count is a loss. */
final class Counter implements History {

    private record Step(long count, long acknowledgedAtMillis) {}

    private final int number;
    private final List<Step> steps = new ArrayList<>();

    Counter(int number) {
        this.number = number;
    }

    void reached(long count, long acknowledgedAtMillis) {
        steps.add(new Step(count, acknowledgedAtMillis));
    }

    @Override
    public int number() {
        return number;
    }

    @Override
    public List<Long> acknowledged() {
        return steps.stream().map(Step::acknowledgedAtMillis).toList();
    }

    /** Walks back from the final count. An increment is lost if a later one reached the same count again, or less. */
    @Override
    public List<Long> lost(List<Optional<String>> found) {
        long ceiling = found.getFirst()
                .filter(value -> value.matches("\\d{1,18}"))
                .map(Long::parseLong)
                .orElse(0L);
        List<Long> lost = new ArrayList<>();
        for (Step step : steps.reversed()) {
            if (step.count() > ceiling) {
                lost.add(step.acknowledgedAtMillis());
            } else {
                ceiling = step.count() - 1;
            }
        }
        return lost.reversed();
    }
}
