package dev.baton.controller.status;

import dev.baton.api.ValkeyBackupStatus.Phase;
import dev.baton.controller.model.Snapshot;
import dev.baton.controller.model.Stage;
import dev.baton.controller.model.backup.Backup;
import dev.baton.controller.model.backup.Backups;
import java.time.Instant;
import java.util.Optional;
import java.util.function.Predicate;

/** What the metrics say of a cluster's backups. Times are in seconds since 1970. */
record BackupFigures(long lastTime, long lastBytes, int failing, long due) {
    static final BackupFigures NONE = new BackupFigures(0, 0, 0, 0);

    static BackupFigures of(Snapshot snapshot) {
        Backups backups = snapshot.backups();
        Predicate<Backup> isComplete = backup -> backup.phase() == Phase.COMPLETE;
        Optional<Backup.Contents> last =
                backups.newest(isComplete).flatMap(backup -> backup.progress().contents());
        return new BackupFigures(
                last.map(it -> it.time().getEpochSecond()).orElse(0L),
                last.map(Backup.Contents::bytes).orElse(0L),
                backups.newest(backup -> !backup.phase().isOpen())
                                .filter(backup -> backup.phase() == Phase.FAILED)
                                .isPresent()
                        ? 1
                        : 0,
                backups.dueAfter(isComplete)
                        .filter(any -> snapshot.stage() == Stage.RUNNING)
                        .map(Instant::getEpochSecond)
                        .orElse(0L));
    }
}
