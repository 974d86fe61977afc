package dev.baton.chaos.workload;

import java.util.List;

/** One write of the ledger. Those to a key with a past are answered with something that tells of that past. */
sealed interface Command {

    /** The key that decides its slot. */
    String key();

    /** {@code SET} of a key that nothing else writes. */
    record Create(String key, String value) implements Command {}

    /** {@code SET ... GET}, answered with the value that it replaced. */
    record Overwrite(String key, String value) implements Command {}

    /** {@code GETDEL}, answered with the value that it removed. */
    record Delete(String key) implements Command {}

    /** {@code INCR}, answered with the new count. */
    record Increment(String key) implements Command {}

    /** {@code MULTI}, a {@code SET} of each key, {@code EXEC}. Nothing else writes the keys, so it may be repeated. */
    record Transaction(List<String> keys, String value) implements Command {
        @Override
        public String key() {
            return keys.getFirst();
        }
    }
}
