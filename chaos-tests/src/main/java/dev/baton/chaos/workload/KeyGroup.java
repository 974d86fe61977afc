package dev.baton.chaos.workload;

import dev.baton.chaos.workload.LedgerReport.LostWrite;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;

/**
 * The keys of one transaction, which must be there all or not at all.
 *
 * @param acknowledged empty if the transaction failed or went unanswered
 */
record KeyGroup(int number, List<Long> acknowledged) implements History {

    @Override
    public List<String> keys(Keys keys) {
        return keys.group(number);
    }

    @Override
    public List<Long> lost(List<Optional<String>> found) {
        int kept = Collections.frequency(found, Optional.of(Keys.value(number)));
        if (kept == found.size()) {
            return List.of();
        }
        List<Long> lost = new ArrayList<>(acknowledged);
        if (kept > 0) {
            lost.add(LostWrite.HALF_APPLIED);
        }
        return lost;
    }
}
