package dev.baton.chaos.workload;

import java.util.List;

/** What the ledger writes to and reads back from. */
interface Store {

    /** What became of a write. */
    enum Write {
        /** The server said OK. */
        ACKNOWLEDGED,
        /** The server answered with an error. */
        FAILED,
        /** No answer came, so it may or may not have been applied. */
        UNKNOWN
    }

    /** What a read found. */
    sealed interface Read {
        record Found(String value) implements Read {}

        record Missing() implements Read {}

        record Unreadable() implements Read {}
    }

    Write write(String key, String value);

    /** One result for each key, in order. */
    List<Read> read(List<String> keys);
}
