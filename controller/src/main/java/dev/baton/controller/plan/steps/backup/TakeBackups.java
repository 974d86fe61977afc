package dev.baton.controller.plan.steps.backup;

import static java.util.Objects.requireNonNullElse;
import static java.util.function.Predicate.not;

import dev.baton.api.BackupPolicy;
import dev.baton.api.ValkeyBackupStatus.Phase;
import dev.baton.controller.model.Snapshot;
import dev.baton.controller.model.Stage;
import dev.baton.controller.model.Timings;
import dev.baton.controller.model.backup.Backup;
import dev.baton.controller.model.backup.BackupJob;
import dev.baton.controller.model.backup.Backups;
import dev.baton.controller.model.backup.Folder;
import dev.baton.controller.model.backup.JobResult;
import dev.baton.controller.plan.action.Action;
import dev.baton.controller.plan.action.Proposal;
import dev.baton.controller.plan.action.Step;
import dev.baton.controller.plan.query.BackupSources;
import dev.baton.controller.plan.query.Forks;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;

/**
 * Takes backups, one at a time and in the order in which they were asked for. A Job does the work. This step starts it
 * when no slot and no role is moving, and copies its result into the backup's status. It never makes the cluster wait or
 * stall: what a backup waits for is said on the backup.
 */
public record TakeBackups(Snapshot snapshot, Consumer<Proposal> out) implements Step {
    private static final DateTimeFormatter MINUTE =
            DateTimeFormatter.ofPattern("yyyyMMdd-HHmm").withZone(ZoneOffset.UTC);

    @Override
    public void propose() {
        Backups backups = snapshot.backups();
        List<Backup> open =
                backups.all().stream().filter(backup -> backup.phase().isOpen()).toList();
        Optional<Backup> first =
                backups.newest(Backup::isBeingTaken).or(() -> open.stream().findFirst());
        for (Backup backup : open) {
            if (backup.copier().isPresent()) {
                report(backup, follow(backup.progress(), backup.copier().get()));
            } else if (backup.phase() == Phase.RUNNING) {
                report(backup, backup.progress().failed("its Job was deleted", true));
            } else {
                first.filter(not(backup::equals))
                        .map(other -> other + " comes first")
                        .or(() -> BackupSources.whyNotNow(snapshot))
                        .ifPresentOrElse(
                                why -> report(backup, backup.progress().to(Phase.WAITING, "waiting, since " + why)),
                                () -> start(backup));
            }
        }
        if (open.stream().noneMatch(Backup::scheduled)
                && snapshot.stage() == Stage.RUNNING
                && !snapshot.safekeeping().hibernate()) {
            // However many times were missed, one backup makes up for them.
            backups.dueAfter(Backup::scheduled)
                    .filter(not(snapshot.now()::isBefore))
                    .ifPresent(due -> out.accept(new Action.ScheduleBackup(
                            snapshot.cluster().name() + "-" + MINUTE.format(snapshot.now()))));
        }
    }

    private void start(Backup backup) {
        BackupPolicy policy = snapshot.backups().policy().orElseThrow();
        Folder folder =
                backup.progress().folder().orElseGet(() -> Folder.forNew(policy.s3(), snapshot.cluster(), backup));
        out.accept(new Action.StartBackup(backup, folder, BackupSources.choose(snapshot)));
    }

    private Backup.Progress follow(Backup.Progress progress, BackupJob job) {
        return switch (job) {
            case BackupJob.Starting it
            when snapshot.hasPassed(Timings.NEW_NODE, it.since()) ->
                progress.failed(
                        "its Job did not start" + it.trouble().map(": "::concat).orElse(". The Job's events say why"),
                        true);
            case BackupJob.Starting it ->
                progress.to(
                        Phase.RUNNING,
                        "its Job is starting" + it.trouble().map(": "::concat).orElse(""));
            case BackupJob.Running it -> progress.to(Phase.RUNNING, "its files are being stored");
            case BackupJob.Going it -> progress.failed("its Job was deleted", true);
            case BackupJob.Ended it -> ended(progress, it.result());
        };
    }

    private Backup.Progress ended(Backup.Progress progress, JobResult result) {
        JobResult.Taken taken = result.taken();
        if (taken == null) {
            String error = requireNonNullElse(result.error(), "its Job gave no result");
            String shortage = snapshot.members()
                    .filter(member -> error.contains(member + " broke off"))
                    .flatMap(member -> Forks.shortage(member).stream())
                    .findFirst()
                    .map(": "::concat)
                    .orElse("");
            return progress.failed(error + shortage, !result.tidy());
        }
        return progress.complete(
                new Backup.Contents(Instant.parse(taken.time()), taken.bytes(), taken.keys()),
                "stored in " + progress.folder().map(Folder::toString).orElse("its folder")
                        + (taken.pausedMillis() > 0 ? "; writes were paused for " + taken.pausedMillis() + " ms" : ""));
    }

    private void report(Backup backup, Backup.Progress progress) {
        if (!progress.equals(backup.progress())) {
            out.accept(new Action.ReportBackup(backup, progress));
        }
    }
}
