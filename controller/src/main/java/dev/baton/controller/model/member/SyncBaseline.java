package dev.baton.controller.model.member;

/**
 * Written on the pod of a replica that is slow to sync: its primary's counters at that time. Valkey counts restarted
 * syncs only on the primary, and only since it started.
 *
 * @param episode names the primary's process and the replica's spell of being unready
 */
public record SyncBaseline(String episode, long fullSyncs, long bufferOverruns) {

    static SyncBaseline parse(String text) {
        String[] words = text.split(" ", 3);
        return new SyncBaseline(words[0], Long.parseLong(words[1]), Long.parseLong(words[2]));
    }

    @Override
    public String toString() {
        return episode + " " + fullSyncs + " " + bufferOverruns;
    }
}
