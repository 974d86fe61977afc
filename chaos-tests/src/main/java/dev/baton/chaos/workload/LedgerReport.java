package dev.baton.chaos.workload;

import java.util.List;
import java.util.Set;

/**
 * What became of the ledger's writes.
 *
 * @param longestStallMillis the longest that one writer waited for an acknowledgement, failed attempts included
 * @param slotsWritten the slots that took an acknowledged write
 * @param lost the acknowledged writes that did not survive, and the transactions that were half applied
 * @param ranOut whether a bound on count or time ended the writes before the scenario did
 */
public record LedgerReport(
        int acknowledged,
        int failed,
        int unknown,
        long longestStallMillis,
        Set<Integer> slotsWritten,
        List<LostWrite> lost,
        boolean ranOut) {

    /**
     * An acknowledged write that did not survive. A transaction is one write.
     *
     * @param unreadable whether no server would answer for the key, as opposed to answering without its value
     */
    public record LostWrite(int slot, long acknowledgedAtMillis, boolean unreadable) {

        /** The time in an extra entry for a transaction, acknowledged or not, found in part. No crash excuses that. */
        public static final long HALF_APPLIED = 0;
    }

    public int errors() {
        return failed + unknown;
    }

    public String summary() {
        return "%d acknowledged, %d lost, %d failed, %d unknown, longest stall %d ms"
                .formatted(acknowledged, lost.size(), failed, unknown, longestStallMillis);
    }
}
