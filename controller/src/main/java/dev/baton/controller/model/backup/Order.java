package dev.baton.controller.model.backup;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** What a container of the operator's image is to do. It gets this as JSON, and its passwords by other ways. */
public sealed interface Order {

    /** Takes a backup of these shards. */
    record Take(Folder folder, String cluster, List<Source> shards) implements Order {}

    /** Removes a backup's files if the {@code newer} one is whole. Without that, it removes only an unfinished backup. */
    record Erase(Folder folder, @Nullable Folder newer) implements Order {}

    /** Puts one file of a backup into an emptied data directory. */
    record Fetch(Folder folder, int file) implements Order {}

    /** The server that pauses a shard's writes, and the one that forks. They may be the same. */
    record Source(Peer primary, Peer copy) {}

    /**
     * A member, as a Job reaches it.
     *
     * @param ip its Service's, which no stranger inherits
     * @param tlsName what its certificate must cover; absent without TLS
     */
    record Peer(String name, String ip, int port, @Nullable String tlsName) {
        @Override
        public String toString() {
            return name;
        }
    }
}
