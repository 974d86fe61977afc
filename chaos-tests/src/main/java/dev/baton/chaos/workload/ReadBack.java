package dev.baton.chaos.workload;

import dev.baton.chaos.workload.LedgerReport.LostWrite;
import dev.baton.chaos.workload.Store.Read;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/** Reads the ledger's keys and holds each against its history. */
record ReadBack(Store store, Keys keys) {

    private static final int BATCH = 1000;
    private static final Duration AGAIN = Duration.ofMillis(250);

    List<LostWrite> lost(List<History> histories, Pace patience) {
        List<LostWrite> lost = new ArrayList<>();
        List<History> unread = histories;
        do {
            List<History> again = new ArrayList<>();
            for (int from = 0; from < unread.size(); from += BATCH) {
                List<History> batch = unread.subList(from, Math.min(from + BATCH, unread.size()));
                if (patience.expired()) {
                    again.addAll(batch);
                } else {
                    check(batch, lost, again);
                }
            }
            unread = again;
        } while (!unread.isEmpty() && patience.next(AGAIN));
        unread.forEach(history -> lost.addAll(writes(history, history.acknowledged(), true)));
        return lost;
    }

    private void check(List<History> batch, List<LostWrite> lost, List<History> unread) {
        List<Read> reads =
                store.read(batch.stream().map(history -> history.keys(keys)).toList());
        for (int i = 0; i < batch.size(); i++) {
            History history = batch.get(i);
            switch (reads.get(i)) {
                case Read.Found found -> lost.addAll(writes(history, history.lost(found.values()), false));
                case Read.Unreadable unreadable -> unread.add(history);
            }
        }
    }

    private List<LostWrite> writes(History history, List<Long> times, boolean unreadable) {
        return times.stream()
                .map(time -> new LostWrite(keys.slot(history.number()), time, unreadable))
                .toList();
    }
}
