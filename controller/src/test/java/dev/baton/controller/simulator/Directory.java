package dev.baton.controller.simulator;

import dev.baton.controller.model.server.HeldServer;
import org.jspecify.annotations.Nullable;

/** A server's files: on a volume, or in an emptyDir that lasts as long as the pod. */
final class Directory {
    /**
     * What a server would load.
     *
     * @param history the replication id of a snapshot; an append-only file has none, and no offset
     */
    record Dump(Writes writes, String history, HeldServer.Extent extent) {
        boolean complete() {
            return extent == HeldServer.Extent.COMPLETE;
        }

        boolean isAppendOnly() {
            return history.isEmpty();
        }

        /** A file that is no longer kept up to date is marked with the offset at which it ends. */
        int reportedOffset() {
            return isAppendOnly() && extent != HeldServer.Extent.PARTIAL ? 0 : writes.offset();
        }
    }

    @Nullable
    NodesConf conf;

    @Nullable
    Dump dump;

    Writes saved() {
        return dump == null ? Writes.NONE : dump.writes();
    }
}
