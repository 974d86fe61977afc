package dev.baton.chaos.workload;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.baton.chaos.workload.LedgerReport.LostWrite;
import io.lettuce.core.cluster.SlotHash;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BiFunction;
import java.util.function.IntFunction;
import org.junit.jupiter.api.Test;

class LedgerTest {

    private final Map<String, String> data = new ConcurrentHashMap<>();
    private String name = "test";
    private IntFunction<Store.Write> answer = number -> Store.Write.ACKNOWLEDGED;
    private BiFunction<String, String, Store.Read> reader = (key, value) -> new Store.Read.Found(value);

    @Test
    void findsNothingLostInAStoreThatKeepsEverything() throws InterruptedException {
        LedgerReport report = run();

        assertThat(report.acknowledged()).isEqualTo(data.size());
        assertThat(report.lost()).isEmpty();
        assertThat(report.ranOut()).isFalse();
    }

    @Test
    void namesTheSlotOfAMissingKey() throws InterruptedException {
        reader = (key, value) -> key.equals("ledger:test:7") ? new Store.Read.Missing() : new Store.Read.Found(value);

        assertThat(run().lost()).extracting(LostWrite::slot).containsExactly(SlotHash.getSlot("ledger:test:7"));
    }

    @Test
    void renamesAKeyThatFallsInSlotZeroAndStillChecksIt() throws InterruptedException {
        name = "run-9156";
        String avoided = "ledger:" + name + ":7";
        assertThat(SlotHash.getSlot(avoided)).isZero();
        reader = (key, value) -> key.equals(avoided + "+") ? new Store.Read.Missing() : new Store.Read.Found(value);

        LedgerReport report = run();

        assertThat(data.keySet()).noneMatch(key -> SlotHash.getSlot(key) == 0);
        assertThat(report.lost()).extracting(LostWrite::slot).containsExactly(SlotHash.getSlot(avoided + "+"));
    }

    @Test
    void countsAWrongValueAsLost() throws InterruptedException {
        reader = (key, value) -> new Store.Read.Found("other");

        assertThat(run().lost()).hasSameSizeAs(data.keySet()).noneMatch(LostWrite::unreadable);
    }

    @Test
    void neverCountsAnUnreadableKeyAsKept() throws InterruptedException {
        reader = (key, value) -> new Store.Read.Unreadable();

        assertThat(run().lost()).hasSameSizeAs(data.keySet()).allMatch(LostWrite::unreadable);
    }

    @Test
    void doesNotExpectBackWhatWasNotAcknowledged() throws InterruptedException {
        answer = number ->
                number <= 3 ? Store.Write.FAILED : number <= 5 ? Store.Write.UNKNOWN : Store.Write.ACKNOWLEDGED;

        LedgerReport report = run();

        assertThat(report.failed()).isEqualTo(3);
        assertThat(report.unknown()).isEqualTo(2);
        assertThat(report.lost()).isEmpty();
    }

    @Test
    void countsARunOfQuickFailuresAsOneStall() throws InterruptedException {
        // Some writer of the four fails at least 20 times in a row, 15 ms apart.
        answer = number -> number <= 80 ? Store.Write.FAILED : Store.Write.ACKNOWLEDGED;

        assertThat(run().longestStallMillis()).isGreaterThanOrEqualTo(19 * 15);
    }

    private LedgerReport run() throws InterruptedException {
        Ledger ledger = new Ledger(name, new FakeStore(), Duration.ofMillis(15), Duration.ofSeconds(30));
        ledger.start();
        await().until(() -> ledger.acknowledged() >= 20);
        return ledger.finish(Duration.ofMillis(500));
    }

    private final class FakeStore implements Store {
        private final AtomicInteger writes = new AtomicInteger();

        @Override
        public Write write(String key, String value) {
            Write outcome = answer.apply(writes.incrementAndGet());
            if (outcome == Write.ACKNOWLEDGED) {
                data.put(key, value);
            }
            return outcome;
        }

        @Override
        public List<Read> read(List<String> keys) {
            return keys.stream()
                    .map(key -> data.containsKey(key) ? reader.apply(key, data.get(key)) : new Read.Missing())
                    .toList();
        }
    }
}
