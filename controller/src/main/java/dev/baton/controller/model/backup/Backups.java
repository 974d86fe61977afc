package dev.baton.controller.model.backup;

import dev.baton.api.BackupPolicy;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;

/**
 * A cluster's backups.
 *
 * @param since when the cluster was created, from which its schedule counts
 * @param all oldest first
 */
public record Backups(Optional<BackupPolicy> policy, Instant since, List<Backup> all) {
    public static final Backups NONE = new Backups(Optional.empty(), Instant.EPOCH, List.of());

    public List<Backup> scheduled() {
        return all.stream().filter(Backup::scheduled).toList();
    }

    public Optional<Backup> newest(Predicate<Backup> test) {
        return all.reversed().stream().filter(test).findFirst();
    }

    /** The schedule's first time after the newest of these backups was asked for. */
    public Optional<Instant> dueAfter(Predicate<Backup> test) {
        Instant last = newest(test).map(Backup::created).filter(since::isBefore).orElse(since);
        return policy.flatMap(Schedule::of).flatMap(schedule -> schedule.firstAfter(last));
    }
}
