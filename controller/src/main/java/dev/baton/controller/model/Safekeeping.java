package dev.baton.controller.model;

import dev.baton.controller.model.backup.Backups;
import dev.baton.controller.model.backup.Restore;

/** What a cluster does to keep its data beyond the life of its pods. */
public record Safekeeping(Backups backups, Restore restore, boolean hibernate) {
    public static final Safekeeping NONE = new Safekeeping(Backups.NONE, Restore.NONE, false);
}
