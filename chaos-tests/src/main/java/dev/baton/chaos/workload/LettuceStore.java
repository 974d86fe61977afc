package dev.baton.chaos.workload;

import io.lettuce.core.RedisCommandExecutionException;
import io.lettuce.core.RedisException;
import io.lettuce.core.cluster.SlotHash;
import io.lettuce.core.cluster.api.StatefulRedisClusterConnection;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A Valkey Cluster, reached through Lettuce with the recommended settings. */
final class LettuceStore implements Store {

    private static final Logger LOG = LoggerFactory.getLogger(LettuceStore.class);

    private static final long SLOW_MILLIS = 40;

    private final StatefulRedisClusterConnection<String, String> connection;

    LettuceStore(Target target) {
        connection = RecommendedLettuce.create(target.uri()).connect();
    }

    @Override
    public Write write(String key, String value) {
        long start = System.nanoTime();
        try {
            return "OK".equals(connection.sync().set(key, value)) ? Write.ACKNOWLEDGED : Write.FAILED;
        } catch (RedisException e) {
            LOG.warn("a write to slot {} failed: {}", SlotHash.getSlot(key), e.toString());
            return e instanceof RedisCommandExecutionException ? Write.FAILED : Write.UNKNOWN;
        } finally {
            long millis = (System.nanoTime() - start) / 1_000_000;
            if (millis >= SLOW_MILLIS) {
                LOG.info("a write to slot {} took {} ms", SlotHash.getSlot(key), millis);
            }
        }
    }

    @Override
    public List<Read> read(List<String> keys) {
        List<CompletableFuture<Read>> pipeline = keys.stream().map(this::read).toList();
        return pipeline.stream().map(CompletableFuture::join).toList();
    }

    private CompletableFuture<Read> read(String key) {
        return connection
                .async()
                .get(key)
                .<Read>thenApply(value -> value == null ? new Read.Missing() : new Read.Found(value))
                .exceptionally(failure -> new Read.Unreadable())
                .toCompletableFuture();
    }
}
