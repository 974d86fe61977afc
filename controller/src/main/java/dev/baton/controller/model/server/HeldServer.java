package dev.baton.controller.model.server;

/**
 * What a start script reports of a restarted primary that it holds back.
 *
 * @param token names this one start, which only a release with the same token ends
 * @param history the replication id in its files; empty if they do not say
 * @param offset how far its files go in the replication stream; zero if they do not say
 * @param self what it was when it stopped
 */
public record HeldServer(String token, Extent extent, String history, long offset, ClusterNode self) {
    /** How much of what the server held is in its files, from least to most. */
    public enum Extent {
        NONE,
        PARTIAL,
        /** It crashed with an append-only file, which lacks at most what had not reached the disk. */
        APPENDED,
        /** It saved as it stopped. */
        COMPLETE
    }
}
