package dev.baton.chaos.workload;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.UnaryOperator;

/** A store in memory, whose writes and reads a test can spoil. */
final class FakeStore implements Store {

    final Map<String, String> data = new HashMap<>();
    final List<Command> commands = new ArrayList<>();
    Function<Command, Reply> onWrite = this::apply;
    UnaryOperator<Read> onRead = read -> read;

    @Override
    public synchronized Reply write(Command command) {
        commands.add(command);
        return onWrite.apply(command);
    }

    @Override
    public synchronized List<Read> read(List<List<String>> groups) {
        return groups.stream()
                .map(keys -> onRead.apply(new Read.Found(keys.stream()
                        .map(key -> Optional.ofNullable(data.get(key)))
                        .toList())))
                .toList();
    }

    Reply apply(Command command) {
        return apply(command, data);
    }

    /** Answers as if it had applied the write. */
    Reply drop(Command command) {
        Map<String, String> copy = new HashMap<>();
        Optional.ofNullable(data.get(command.key())).ifPresent(value -> copy.put(command.key(), value));
        return apply(command, copy);
    }

    private static Reply apply(Command command, Map<String, String> to) {
        return new Reply.Acknowledged(
                switch (command) {
                    case Command.Create(String key, String value) -> to.put(key, value);
                    case Command.Overwrite(String key, String value) -> to.put(key, value);
                    case Command.Delete(String key) -> to.remove(key);
                    case Command.Increment(String key) ->
                        to.merge(key, "1", (count, one) -> String.valueOf(Long.parseLong(count) + 1));
                    case Command.Transaction(List<String> keys, String value) -> {
                        keys.forEach(key -> to.put(key, value));
                        yield null;
                    }
                });
    }
}
