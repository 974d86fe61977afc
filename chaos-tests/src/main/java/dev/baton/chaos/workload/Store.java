package dev.baton.chaos.workload;

import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** What the ledger writes to and reads back from. */
interface Store {

    /** What became of a write. A client replays after a reconnect, so any of these may have been applied, and twice. */
    sealed interface Reply {
        /** The server took it. {@link Command} says which writes have an answer. */
        record Acknowledged(@Nullable String answer) implements Reply {}

        /** The server answered with an error. */
        record Failed() implements Reply {}

        /** No answer came, so it may yet be applied. */
        record Unknown() implements Reply {}
    }

    /** What a read found. */
    sealed interface Read {
        /** One value for each key, empty where the key is missing. */
        record Found(List<Optional<String>> values) implements Read {}

        record Unreadable() implements Read {}
    }

    Reply write(Command command);

    /** One result for each group, in order. The keys of a group share a slot and are read at one instant. */
    List<Read> read(List<List<String>> groups);
}
