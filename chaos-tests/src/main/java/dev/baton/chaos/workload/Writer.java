package dev.baton.chaos.workload;

import static java.util.Objects.requireNonNull;

import dev.baton.chaos.workload.Store.Reply;
import dev.baton.chaos.workload.Store.Reply.Acknowledged;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.function.Supplier;

/** One thread's mix of writes, to keys that are its alone. It leaves a key for good after any write in doubt. */
final class Writer {

    private static final int REGISTERS_IN_USE = 16;
    private static final int COUNTERS_IN_USE = 4;
    /** Keys are given up in time, so that the mix moves over the slots and some keys end deleted. */
    private static final int WRITES_PER_KEY = 8;

    private final Store store;
    private final Keys keys;
    private final List<History> histories = new ArrayList<>();
    private final Deque<Register> registers = new ArrayDeque<>();
    private final Deque<Counter> counters = new ArrayDeque<>();
    private int turn;

    Writer(Store store, Keys keys) {
        this.store = store;
        this.keys = keys;
    }

    /** Makes the next write of the mix. No two writes of a ledger may have the same number. */
    Reply write(int number) {
        return switch (turn++ % 10) {
            case 1, 5 -> change(number, false);
            case 3 -> increment(number);
            case 7 -> transact(number);
            case 9 -> change(number, true);
            default -> create(number);
        };
    }

    List<History> histories() {
        return histories;
    }

    private Reply create(int number) {
        Reply reply = store.write(new Command.Create(keys.single(number), Keys.value(number)));
        if (reply instanceof Acknowledged) {
            histories.add(new FreshKey(number, System.currentTimeMillis()));
        }
        return reply;
    }

    private Reply change(int number, boolean delete) {
        Register register = take(registers, REGISTERS_IN_USE, () -> new Register(number));
        String key = keys.single(register.number());
        String value = delete && register.exists() ? null : Keys.value(number);
        Reply reply = store.write(value == null ? new Command.Delete(key) : new Command.Overwrite(key, value));
        if (reply instanceof Acknowledged(String before)) {
            register.changed(before, value, System.currentTimeMillis());
            putBack(registers, register);
        } else {
            register.mayBecome(value);
        }
        return reply;
    }

    private Reply increment(int number) {
        Counter counter = take(counters, COUNTERS_IN_USE, () -> new Counter(number));
        Reply reply = store.write(new Command.Increment(keys.single(counter.number())));
        if (reply instanceof Acknowledged(String count)) {
            counter.reached(Long.parseLong(requireNonNull(count)), System.currentTimeMillis());
            putBack(counters, counter);
        }
        return reply;
    }

    private Reply transact(int number) {
        Reply reply = store.write(new Command.Transaction(keys.group(number), Keys.value(number)));
        histories.add(
                new KeyGroup(number, reply instanceof Acknowledged ? List.of(System.currentTimeMillis()) : List.of()));
        return reply;
    }

    private <H extends History> H take(Deque<H> inUse, int wanted, Supplier<H> create) {
        if (inUse.size() >= wanted) {
            return inUse.removeFirst();
        }
        H created = create.get();
        histories.add(created);
        return created;
    }

    private static <H extends History> void putBack(Deque<H> inUse, H history) {
        if (history.acknowledged().size() < WRITES_PER_KEY) {
            inUse.addLast(history);
        }
    }
}
