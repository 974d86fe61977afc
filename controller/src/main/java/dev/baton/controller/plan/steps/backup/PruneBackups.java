package dev.baton.controller.plan.steps.backup;

import dev.baton.api.S3;
import dev.baton.api.ValkeyBackupStatus.Phase;
import dev.baton.controller.model.Snapshot;
import dev.baton.controller.model.Timings;
import dev.baton.controller.model.backup.Backup;
import dev.baton.controller.model.backup.BackupJob;
import dev.baton.controller.model.backup.Backups;
import dev.baton.controller.model.backup.Folder;
import dev.baton.controller.model.backup.JobResult;
import dev.baton.controller.plan.action.Action;
import dev.baton.controller.plan.action.Proposal;
import dev.baton.controller.plan.action.Step;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.Stream;

/**
 * Removes what is no longer needed: Jobs that have ended, the parts of a failed backup, and scheduled backups beyond
 * {@code keep}. It goes by the ValkeyBackup objects, and never by what it finds in the bucket.
 */
public record PruneBackups(Snapshot snapshot, Consumer<Proposal> out) implements Step {

    @Override
    public void propose() {
        Backups backups = snapshot.backups();
        backups.policy()
                .ifPresent(policy -> completeIn(policy.s3())
                        .skip(policy.keep())
                        .forEach(backup -> out.accept(new Action.ReportBackup(
                                backup, backup.progress().to(Phase.PRUNING, "its files are being removed")))));
        backups.all().stream()
                .filter(backup -> !backup.phase().isOpen())
                .forEach(backup -> next(backup).ifPresent(out));
    }

    private Optional<Action> next(Backup backup) {
        // Nothing is erased while that Job may still write.
        if (backup.copier().isPresent()) {
            return delete(backup, backup.copier().get(), Action.DeleteJob.Kind.COPIER);
        }
        if (backup.progress().folder().isPresent()
                && (backup.phase() == Phase.PRUNING || backup.progress().leftovers())) {
            return backup.eraser().map(job -> follow(backup, job)).orElseGet(() -> erase(backup));
        }
        if (backup.eraser().isPresent()) {
            return delete(backup, backup.eraser().get(), Action.DeleteJob.Kind.ERASER);
        }
        return backup.phase() == Phase.FAILED && backup.scheduled() && isSuperseded(backup)
                ? Optional.of(new Action.DeleteBackup(backup))
                : Optional.empty();
    }

    /** Scheduled backups, newest first. Those in a bucket that is no longer used are left there. */
    private Stream<Backup> completeIn(S3 store) {
        return snapshot.backups().scheduled().reversed().stream()
                .filter(backup -> backup.phase() == Phase.COMPLETE
                        && backup.progress()
                                .folder()
                                .filter(folder -> folder.isIn(store))
                                .isPresent());
    }

    private Optional<Action> erase(Backup backup) {
        S3 present = snapshot.backups().policy().orElseThrow().s3();
        // Its Secret may have been replaced since.
        Folder folder = backup.progress()
                .folder()
                .map(it -> it.isIn(present) ? new Folder(present, it.path()) : it)
                .orElseThrow();
        if (backup.phase() != Phase.PRUNING) {
            return Optional.of(new Action.EraseBackup(backup, folder, Optional.empty()));
        }
        // Someone may have removed the newer files by hand, so the Job looks for them first.
        return completeIn(folder.s3())
                .findFirst()
                .map(newest ->
                        new Action.EraseBackup(backup, folder, newest.progress().folder()));
    }

    private Optional<Action> follow(Backup backup, BackupJob job) {
        if (job instanceof BackupJob.Starting it && snapshot.hasPassed(Timings.NEW_NODE, it.since())) {
            return delete(backup, job, Action.DeleteJob.Kind.ERASER);
        }
        if (!(job instanceof BackupJob.Ended(Instant at, JobResult result))) {
            return Optional.empty();
        }
        Backup.Progress progress = backup.progress();
        if (result.error() == null) {
            return Optional.of(
                    backup.phase() == Phase.PRUNING
                            ? new Action.DeleteBackup(backup)
                            : new Action.ReportBackup(backup, progress.failed(progress.message(), false)));
        }
        String excuse = "its files cannot be removed yet: " + result.error();
        if (backup.phase() == Phase.PRUNING && !progress.message().equals(excuse)) {
            return Optional.of(new Action.ReportBackup(backup, progress.to(Phase.PRUNING, excuse)));
        }
        // Each wait is as long as all before it together.
        long seconds = Math.clamp(
                Duration.between(backup.since(), at).toSeconds(), 1, Timings.LONGEST_ERASE_BACK_OFF.toSeconds());
        return snapshot.hasPassed(Duration.ofSeconds(seconds), at)
                ? delete(backup, job, Action.DeleteJob.Kind.ERASER)
                : Optional.empty();
    }

    // The latest failure stays, to be read.
    private boolean isSuperseded(Backup failed) {
        return snapshot.backups().scheduled().stream()
                .anyMatch(later -> later.created().isAfter(failed.created())
                        && !later.phase().isOpen());
    }

    private static Optional<Action> delete(Backup backup, BackupJob job, Action.DeleteJob.Kind kind) {
        return job instanceof BackupJob.Going ? Optional.empty() : Optional.of(new Action.DeleteJob(backup, kind));
    }
}
