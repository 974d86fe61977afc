package dev.baton.controller.simulator;

import org.jspecify.annotations.Nullable;

/** A server's files: on a volume, or in an emptyDir that lasts as long as the pod. */
final class Directory {
    /** A snapshot, with the replication id that it was taken under. It is complete if its server took it as it stopped. */
    record Dump(Writes writes, String history, boolean complete) {}

    @Nullable
    NodesConf conf;

    @Nullable
    Dump dump;

    Writes saved() {
        return dump == null ? Writes.NONE : dump.writes();
    }
}
