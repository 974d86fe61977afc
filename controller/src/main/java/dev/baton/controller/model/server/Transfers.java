package dev.baton.controller.model.server;

import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/**
 * The slots that a server is sending or receiving.
 *
 * @param jobs its atomic migrations, newest first, ended ones included
 * @param exporting slots that someone has marked MIGRATING, with the id of the node that each goes to
 * @param importing slots that someone has marked IMPORTING
 */
public record Transfers(List<Job> jobs, Map<Integer, String> exporting, Set<Integer> importing) {

    public static final Transfers NONE = new Transfers(List.of(), Map.of(), Set.of());

    /** One run of {@code CLUSTER MIGRATESLOTS}, as its source or its target sees it. */
    public record Job(boolean outgoing, Slots slots, State state, Instant updated, String message) {}

    /** How a job stands. */
    public enum State {
        RUNNING,
        SUCCEEDED,
        FAILED
    }

    public boolean isRunning() {
        return jobs.stream().anyMatch(job -> job.state() == State.RUNNING);
    }

    public boolean hasMarks() {
        return !exporting.isEmpty() || !importing.isEmpty();
    }

    public Stream<Integer> marked() {
        return Stream.concat(exporting.keySet().stream(), importing.stream());
    }
}
