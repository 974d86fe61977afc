package dev.baton.chaos.workload;

import io.lettuce.core.KeyValue;
import io.lettuce.core.RedisCommandExecutionException;
import io.lettuce.core.RedisException;
import io.lettuce.core.cluster.RedisClusterClient;
import io.lettuce.core.cluster.SlotHash;
import io.lettuce.core.cluster.api.StatefulRedisClusterConnection;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A Valkey Cluster, reached through Lettuce with the recommended settings. */
final class LettuceStore implements Store {

    private static final Logger LOG = LoggerFactory.getLogger(LettuceStore.class);

    private static final long SLOW_MILLIS = 40;

    private final StatefulRedisClusterConnection<String, String> connection;
    private final Transactions transactions;

    LettuceStore(Target target) {
        RedisClusterClient client = RecommendedLettuce.create(target.uri());
        connection = client.connect();
        transactions = new Transactions(target, client);
    }

    @Override
    public Reply write(Command command) {
        long start = System.nanoTime();
        try {
            return new Reply.Acknowledged(send(command));
        } catch (RedisException e) {
            LOG.warn("{} failed: {}", describe(command), e.toString());
            return e instanceof RedisCommandExecutionException ? new Reply.Failed() : new Reply.Unknown();
        } finally {
            long millis = (System.nanoTime() - start) / 1_000_000;
            if (millis >= SLOW_MILLIS) {
                LOG.info("{} took {} ms", describe(command), millis);
            }
        }
    }

    @Override
    public List<Read> read(List<List<String>> groups) {
        List<CompletableFuture<Read>> pipeline =
                groups.stream().map(this::readGroup).toList();
        return pipeline.stream().map(CompletableFuture::join).toList();
    }

    private @Nullable String send(Command command) {
        return switch (command) {
            case Command.Create(String key, String value) -> connection.sync().set(key, value);
            case Command.Overwrite(String key, String value) ->
                connection.sync().setGet(key, value);
            case Command.Delete(String key) -> connection.sync().getdel(key);
            case Command.Increment(String key) -> connection.sync().incr(key).toString();
            case Command.Transaction transaction -> {
                transactions.run(transaction);
                yield null;
            }
        };
    }

    private CompletableFuture<Read> readGroup(List<String> keys) {
        return connection
                .async()
                .mget(keys.toArray(String[]::new))
                .<Read>thenApply(values ->
                        new Read.Found(values.stream().map(KeyValue::optional).toList()))
                .exceptionally(failure -> new Read.Unreadable())
                .toCompletableFuture();
    }

    private static String describe(Command command) {
        return "a write to slot %d (%s)"
                .formatted(SlotHash.getSlot(command.key()), command.getClass().getSimpleName());
    }
}
