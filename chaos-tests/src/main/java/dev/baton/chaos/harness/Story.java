package dev.baton.chaos.harness;

import static java.util.stream.Collectors.joining;

import dev.baton.api.ValkeyClusterStatus;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.stream.IntStream;

/**
 * What happened to a cluster while it was recorded. Each list is in order, but no order holds between lists.
 *
 * @param before the status when the recording began
 * @param originals the pods when the recording began
 * @param statuses every later status
 * @param pods every later state of any pod
 */
public record Story(
        ValkeyClusterStatus before,
        List<PodState> originals,
        List<ValkeyClusterStatus> statuses,
        List<PodState> pods,
        List<Notice> events) {

    public List<String> messages(String reason) {
        return events.stream()
                .filter(event -> event.reason().equals(reason))
                .map(Notice::message)
                .toList();
    }

    /** The names of the original pods that were deleted or stopped in place, in that order. */
    public List<String> removed() {
        return pods.stream()
                .filter(pod -> pod.leaving() && isOriginal(pod))
                .map(PodState::name)
                .distinct()
                .toList();
    }

    public boolean isOriginal(PodState pod) {
        return originals.stream()
                .anyMatch(original -> original.uid().equals(pod.uid()) && original.start() == pod.start());
    }

    /** The position in {@link #pods} of the first state that matches. */
    public int when(String what, Predicate<PodState> matches) {
        return IntStream.range(0, pods.size())
                .filter(i -> matches.test(pods.get(i)))
                .findFirst()
                .orElseThrow(() -> new AssertionError("it never happened that " + what));
    }

    /** The fewest of the chosen pods that were serving at any one moment. */
    public int fewestServing(Predicate<PodState> chosen) {
        Map<String, PodState> latest = new HashMap<>();
        originals.stream().filter(chosen).forEach(pod -> latest.put(pod.uid(), pod));
        int fewest = serving(latest);
        for (PodState pod : pods.stream().filter(chosen).toList()) {
            latest.put(pod.uid(), pod);
            fewest = Math.min(fewest, serving(latest));
        }
        return fewest;
    }

    private static int serving(Map<String, PodState> pods) {
        return (int) pods.values().stream().filter(PodState::serving).count();
    }

    /** The conditions on one line. */
    public static String describe(ValkeyClusterStatus status) {
        return status.conditions().stream()
                .map(c -> "%s=%s (%s: %s)".formatted(c.getType(), c.getStatus(), c.getReason(), c.getMessage()))
                .collect(joining(", ", "generation " + status.observedGeneration() + ": ", ""));
    }
}
