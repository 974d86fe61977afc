package dev.baton.controller.model.backup;

import com.fasterxml.jackson.annotation.JsonIgnoreProperties;
import com.fasterxml.jackson.annotation.JsonInclude;
import org.jspecify.annotations.Nullable;

/**
 * What a container that handles backups leaves as its termination message. An operator may read that of another version.
 *
 * @param error absent if all went well
 * @param tidy it has left nothing in the store but a complete backup
 */
@JsonInclude(JsonInclude.Include.NON_NULL)
@JsonIgnoreProperties(ignoreUnknown = true)
public record JobResult(
        @Nullable String error,
        boolean tidy,
        @Nullable Taken taken,
        @Nullable Fetched fetched) {
    public static final JobResult DONE = new JobResult(null, true, null, null);

    // Kubernetes cuts a termination message off at 4096 bytes.
    private static final int LONGEST_ERROR = 900;

    /** A backup is complete. */
    public record Taken(String time, long bytes, long keys, long pausedMillis) {}

    /**
     * One file of a backup is in a member's data directory.
     *
     * @param files how many the backup has
     * @param contents differs if any of them does
     * @param slots those that its shard had, as far as the backup tells
     */
    public record Fetched(int files, String contents, String slots) {}

    public static JobResult of(Taken taken) {
        return new JobResult(null, true, taken, null);
    }

    public static JobResult of(Fetched fetched) {
        return new JobResult(null, true, null, fetched);
    }

    public static JobResult failed(String error, boolean tidy) {
        return new JobResult(error.substring(0, Math.min(error.length(), LONGEST_ERROR)), tidy, null, null);
    }
}
