package dev.baton.controller.model.backup;

import java.time.Instant;
import java.util.Optional;

/** A Job that takes a backup, or erases one. */
public sealed interface BackupJob {

    /** Its container has yet to start. */
    record Starting(Instant since, Optional<String> trouble) implements BackupJob {}

    record Running() implements BackupJob {}

    record Ended(Instant at, JobResult result) implements BackupJob {}

    /** It is being deleted, and its container may still run. */
    record Going() implements BackupJob {}
}
