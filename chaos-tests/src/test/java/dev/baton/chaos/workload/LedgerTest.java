package dev.baton.chaos.workload;

import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.baton.chaos.workload.LedgerReport.LostWrite;
import dev.baton.chaos.workload.Store.Read;
import dev.baton.chaos.workload.Store.Reply;
import io.lettuce.core.cluster.SlotHash;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class LedgerTest {

    private static final int WRITES = 2000;

    private final FakeStore store = new FakeStore();
    private Keys keys = new Keys("test");

    @Test
    void findsNothingLostInAStoreThatKeepsEverything() throws InterruptedException {
        LedgerReport report = run(Duration.ZERO, WRITES);

        assertThat(report.acknowledged()).isEqualTo(store.commands.size());
        assertThat(report.lost()).isEmpty();
        assertThat(report.ranOut()).isFalse();
    }

    @Test
    void mixesFiveKindsOfWriteAndKeepsHalfFresh() throws InterruptedException {
        run(Duration.ZERO, WRITES);

        Map<Class<?>, Long> kinds = store.commands.stream().collect(groupingBy(Command::getClass, counting()));
        assertThat(kinds).hasSize(5);
        assertThat(2 * kinds.get(Command.Create.class)).isGreaterThanOrEqualTo(store.commands.size());
    }

    @Test
    void findsAMissingKey() {
        assertFindsTheLossOf(index(Command.Create.class, Place.LAST));
    }

    @Test
    void findsAnOlderValue() {
        assertFindsTheLossOf(index(Command.Overwrite.class, Place.LAST));
    }

    @Test
    void findsALostOverwriteThatALaterOneCovered() {
        assertFindsTheLossOf(index(Command.Overwrite.class, Place.MIDDLE));
    }

    @Test
    void findsAResurrectedKey() {
        assertFindsTheLossOf(index(Command.Delete.class, Place.LAST));
    }

    @Test
    void findsAResurrectedKeyThatWasWrittenAgain() {
        assertFindsTheLossOf(index(Command.Delete.class, Place.MIDDLE));
    }

    @Test
    void findsALostLastIncrement() {
        assertFindsTheLossOf(index(Command.Increment.class, Place.LAST));
    }

    @Test
    void findsALostIncrementAmongKeptOnes() {
        assertFindsTheLossOf(index(Command.Increment.class, Place.MIDDLE));
    }

    @Test
    void findsALostTransaction() {
        assertFindsTheLossOf(index(Command.Transaction.class, Place.LAST));
    }

    @Test
    void givesAHalfAppliedTransactionATimeThatNoCrashExcuses() {
        long start = System.currentTimeMillis();
        spoil(
                index(Command.Transaction.class, Place.LAST),
                command -> applyHalf(command, new Reply.Acknowledged(null)));

        assertThat(lostByOneWriter())
                .extracting(LostWrite::acknowledgedAtMillis)
                .satisfiesExactly(
                        time -> assertThat(time).isGreaterThanOrEqualTo(start),
                        time -> assertThat(time).isEqualTo(LostWrite.HALF_APPLIED));
    }

    @Test
    void findsAHalfAppliedTransactionThatWasNeverAcknowledged() {
        spoil(index(Command.Transaction.class, Place.LAST), command -> applyHalf(command, new Reply.Unknown()));

        assertThat(lostByOneWriter())
                .extracting(LostWrite::acknowledgedAtMillis)
                .containsExactly(LostWrite.HALF_APPLIED);
    }

    @Test
    void blamesOnlyTheWritesThatACrashRolledBack() {
        Map<String, String> replicated = new HashMap<>();
        List<Long> window = new ArrayList<>();
        store.onWrite = command -> {
            if (store.commands.size() == 1001) {
                replicated.putAll(store.data);
                window.add(nextMillisecond());
            } else if (store.commands.size() == 1201) {
                store.data.clear();
                store.data.putAll(replicated);
                window.add(nextMillisecond() - 1);
            }
            return store.apply(command);
        };

        // A delete can cover a loss, so a few of the 200 may go unseen.
        assertThat(lostByOneWriter())
                .hasSizeBetween(180, 200)
                .allSatisfy(write ->
                        assertThat(write.acknowledgedAtMillis()).isBetween(window.getFirst(), window.getLast()));
    }

    @Test
    void reportsNoLossWhateverBecomesOfReplayedAndUnacknowledgedWrites() throws InterruptedException {
        Random random = new Random(1);
        List<Command> late = new ArrayList<>();
        store.onWrite = command -> {
            if (!late.isEmpty() && random.nextInt(20) == 0) {
                store.apply(late.remove(random.nextInt(late.size())));
            }
            if (random.nextInt(5) == 0) {
                store.apply(command);
            }
            return switch (random.nextInt(30)) {
                case 0 -> new Reply.Failed();
                case 1 -> new Reply.Unknown();
                case 2 -> {
                    late.add(command);
                    yield new Reply.Unknown();
                }
                default -> store.apply(command);
            };
        };

        LedgerReport report = run(Duration.ZERO, 20_000);

        assertThat(report.errors()).isPositive();
        assertThat(report.lost()).isEmpty();
    }

    @Test
    void findsAnOlderValueThatAnUnansweredWriteDoesNotExplain() {
        Register register = new Register(1);
        register.changed(null, "first", 10);
        register.changed("first", "second", 20);
        register.mayBecome("third");

        assertThat(register.lost(List.of(Optional.of("first")))).containsExactly(20L);
        assertThat(register.lost(List.of(Optional.empty()))).containsExactly(10L, 20L);
    }

    @Test
    void renamesAKeyThatFallsInSlotZeroAndStillChecksIt() {
        keys = new Keys("run-9156");
        assertThat(SlotHash.getSlot("ledger:run-9156:7")).isZero();
        assertThat(keys.group(7)).extracting(SlotHash::getSlot).containsOnly(keys.slot(7));

        assertFindsTheLossOf(6);

        assertThat(store.commands.get(6).key()).isEqualTo("ledger:run-9156:7+");
        assertThat(store.data.keySet()).noneMatch(key -> SlotHash.getSlot(key) == 0);
    }

    @Test
    void countsAWrongValueAsLost() {
        store.onRead = read -> new Read.Found(List.of(Optional.of("other")));

        assertThat(lostByOneWriter()).hasSize(WRITES).noneMatch(LostWrite::unreadable);
    }

    @Test
    void neverCountsAnUnreadableKeyAsKept() throws InterruptedException {
        store.onRead = read -> new Read.Unreadable();

        assertThat(run(Duration.ofMillis(1), 200).lost())
                .hasSameSizeAs(store.commands)
                .allMatch(LostWrite::unreadable);
    }

    @Test
    void doesNotExpectBackWhatWasNotAcknowledged() throws InterruptedException {
        store.onWrite = command -> switch (store.commands.size()) {
            case 1, 2, 3 -> new Reply.Failed();
            case 4, 5 -> new Reply.Unknown();
            default -> store.apply(command);
        };

        LedgerReport report = run(Duration.ofMillis(15), 20);

        assertThat(report.failed()).isEqualTo(3);
        assertThat(report.unknown()).isEqualTo(2);
        assertThat(report.lost()).isEmpty();
    }

    @Test
    void countsARunOfQuickFailuresAsOneStall() throws InterruptedException {
        // Some writer of the four fails at least 20 times in a row, 15 ms apart.
        store.onWrite = command -> store.commands.size() <= 80 ? new Reply.Failed() : store.apply(command);

        assertThat(run(Duration.ofMillis(15), 20).longestStallMillis()).isGreaterThanOrEqualTo(19 * 15);
    }

    /** Where a write stands among those to its key. */
    private enum Place {
        MIDDLE,
        LAST
    }

    /** One writer's mix is always the same, so a trial run tells which write to spoil. */
    private int index(Class<? extends Command> kind, Place place) {
        FakeStore trial = new FakeStore();
        IntStream.rangeClosed(1, WRITES).forEach(new Writer(trial, keys)::write);
        List<String> written = trial.commands.stream().map(Command::key).toList();
        return IntStream.range(WRITES / 2, WRITES)
                .filter(i -> kind.isInstance(trial.commands.get(i)))
                .filter(i -> switch (place) {
                    case MIDDLE -> written.indexOf(written.get(i)) < i && i < written.lastIndexOf(written.get(i));
                    case LAST -> i == written.lastIndexOf(written.get(i));
                })
                .findFirst()
                .orElseThrow();
    }

    /** No other write is acknowledged in the same millisecond, so the reported time tells which one is blamed. */
    private void assertFindsTheLossOf(int index) {
        List<Long> window = new ArrayList<>();
        store.onWrite = command -> {
            int current = store.commands.size() - 1;
            if (current == index || current == index + 1) {
                window.add(nextMillisecond());
            }
            return current == index ? store.drop(command) : store.apply(command);
        };

        assertThat(lostByOneWriter()).singleElement().satisfies(write -> {
            assertThat(write.slot())
                    .isEqualTo(SlotHash.getSlot(store.commands.get(index).key()));
            assertThat(write.acknowledgedAtMillis()).isBetween(window.getFirst(), window.getLast() - 1);
            assertThat(write.unreadable()).isFalse();
        });
    }

    private void spoil(int index, Function<Command, Reply> fault) {
        store.onWrite = command -> store.commands.size() - 1 == index ? fault.apply(command) : store.apply(command);
    }

    private Reply applyHalf(Command transaction, Reply reply) {
        store.apply(transaction);
        store.data.remove(transaction.key());
        return reply;
    }

    private static long nextMillisecond() {
        long now = System.currentTimeMillis();
        while (System.currentTimeMillis() == now) {
            LockSupport.parkNanos(100_000);
        }
        return System.currentTimeMillis();
    }

    private List<LostWrite> lostByOneWriter() {
        Writer writer = new Writer(store, keys);
        IntStream.rangeClosed(1, WRITES).forEach(writer::write);
        return new ReadBack(store, keys).lost(writer.histories(), new Pace(Duration.ofSeconds(30)));
    }

    private LedgerReport run(Duration interval, int writes) throws InterruptedException {
        Ledger ledger = new Ledger(keys.ledger(), store, interval, Duration.ofSeconds(30));
        // Keeps flat-out writers well short of the bound on count, however late the test looks.
        Function<Command, Reply> answer = store.onWrite;
        store.onWrite = command -> {
            if (ledger.acknowledged() >= writes) {
                nextMillisecond();
            }
            return answer.apply(command);
        };
        ledger.start();
        await().until(() -> ledger.acknowledged() >= writes);
        return ledger.finish(Duration.ofSeconds(2));
    }
}
