package dev.baton.chaos.workload;

import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A key that is overwritten and deleted, never with the same value twice. Null stands for a missing key. */
final class Register implements History {

    private record Step(@Nullable String before, @Nullable String after, long acknowledgedAtMillis) {

        /** A replayed write finds its own effect, which hides what was there first. */
        boolean maybeReplayed() {
            return Objects.equals(before, after);
        }
    }

    private record Doubt(@Nullable String after) {}

    private final int number;
    private final List<Step> steps = new ArrayList<>();
    private @Nullable Doubt doubt;

    Register(int number) {
        this.number = number;
    }

    void changed(@Nullable String before, @Nullable String after, long acknowledgedAtMillis) {
        steps.add(new Step(before, after, acknowledgedAtMillis));
    }

    /** Notes a write that was not acknowledged. It must be the last, since it could land on top of any later one. */
    void mayBecome(@Nullable String after) {
        doubt = new Doubt(after);
    }

    boolean exists() {
        return !steps.isEmpty() && steps.getLast().after() != null;
    }

    @Override
    public int number() {
        return number;
    }

    @Override
    public List<Long> acknowledged() {
        return steps.stream().map(Step::acknowledgedAtMillis).toList();
    }

    /** Walks back from the final value, from each write to the one that it replaced. Those passed over are lost. */
    @Override
    public List<Long> lost(List<Optional<String>> found) {
        String wanted = found.getFirst().orElse(null);
        boolean hidden = new Doubt(wanted).equals(doubt);
        List<Long> lost = new ArrayList<>();
        for (Step step : steps.reversed()) {
            if (hidden || Objects.equals(step.after(), wanted)) {
                wanted = step.before();
                hidden = step.maybeReplayed();
            } else {
                lost.add(step.acknowledgedAtMillis());
            }
        }
        return lost.reversed();
    }
}
