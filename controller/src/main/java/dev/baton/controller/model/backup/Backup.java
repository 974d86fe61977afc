package dev.baton.controller.model.backup;

import dev.baton.api.ValkeyBackupStatus.Phase;
import java.time.Instant;
import java.util.Optional;

/**
 * A {@code ValkeyBackup}, with its Jobs.
 *
 * @param scheduled this very cluster's schedule made it; an earlier cluster of the same name does not count
 * @param since when it entered its phase
 * @param copier the Job that takes it
 * @param eraser the Job that removes its files
 */
public record Backup(
        String name,
        String uid,
        Instant created,
        boolean scheduled,
        Progress progress,
        Instant since,
        Optional<BackupJob> copier,
        Optional<BackupJob> eraser) {

    /** What a complete backup holds. */
    public record Contents(Instant time, long bytes, long keys) {}

    /**
     * All that its status says.
     *
     * @param leftovers it has failed, and parts of it may still be stored
     */
    public record Progress(
            Phase phase, String message, Optional<Folder> folder, Optional<Contents> contents, boolean leftovers) {
        public static final Progress NEW = new Progress(Phase.WAITING, "", Optional.empty(), Optional.empty(), false);

        public Progress to(Phase next, String why) {
            return new Progress(next, why, folder, contents, false);
        }

        public Progress in(Folder place) {
            return new Progress(phase, message, Optional.of(place), contents, leftovers);
        }

        public Progress complete(Contents stored, String summary) {
            return new Progress(Phase.COMPLETE, summary, folder, Optional.of(stored), false);
        }

        public Progress failed(String why, boolean mayHaveLeftParts) {
            return new Progress(Phase.FAILED, why, folder, Optional.empty(), mayHaveLeftParts && folder.isPresent());
        }
    }

    public Phase phase() {
        return progress.phase();
    }

    /** Whether a Job may be reading from the servers. */
    public boolean isBeingTaken() {
        return phase().isOpen()
                && copier.filter(BackupJob.Ended.class::isInstance).isEmpty()
                && copier.isPresent();
    }

    @Override
    public String toString() {
        return "backup " + name;
    }
}
