package dev.baton.chaos.workload;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.lettuce.core.LettuceFutures;
import io.lettuce.core.RedisCommandExecutionException;
import io.lettuce.core.RedisFuture;
import io.lettuce.core.api.StatefulRedisConnection;
import io.lettuce.core.codec.StringCodec;
import io.lettuce.core.output.ArrayOutput;
import io.lettuce.core.output.StatusOutput;
import io.lettuce.core.protocol.ProtocolKeyword;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** A connection to one server that carries one transaction at a time. It must not be one that reconnects. */
record TransactionConnection(StatefulRedisConnection<String, String> connection) {

    /** No pause of writes holds MULTI up, so a longer silence means that the server is gone. */
    private static final Duration OPENING = Duration.ofSeconds(2);

    /** In a MULTI that it knows of, Lettuce keeps back the replies to queued commands, and so their redirects. */
    private record Unnoticed(String word) implements ProtocolKeyword {
        @Override
        public byte[] getBytes() {
            return word.getBytes(US_ASCII);
        }
    }

    /** Gives the server's first error, if any. After an exception the connection may still be inside the MULTI. */
    Optional<String> attempt(Command.Transaction transaction, boolean asking, long deadline) {
        List<RedisFuture<?>> opening = new ArrayList<>();
        if (asking) {
            opening.add(connection.async().dispatch(new Unnoticed("ASKING"), new StatusOutput<>(StringCodec.UTF8)));
        }
        opening.add(connection.async().dispatch(new Unnoticed("MULTI"), new StatusOutput<>(StringCodec.UTF8)));
        // Awaited, because the writes would run one by one if MULTI were refused.
        for (RedisFuture<?> reply : opening) {
            await(reply, Math.min(OPENING.toNanos(), deadline - System.nanoTime()));
        }

        List<RedisFuture<?>> replies = new ArrayList<>();
        transaction.keys().forEach(key -> replies.add(connection.async().set(key, transaction.value())));
        replies.add(connection.async().dispatch(new Unnoticed("EXEC"), new ArrayOutput<>(StringCodec.UTF8)));
        List<String> errors = new ArrayList<>();
        for (RedisFuture<?> reply : replies) {
            try {
                await(reply, deadline - System.nanoTime());
            } catch (RedisCommandExecutionException e) {
                errors.add(String.valueOf(e.getMessage()));
            }
        }
        return errors.stream().findFirst();
    }

    private static void await(RedisFuture<?> reply, long nanos) {
        // Lettuce takes a timeout of zero or less to mean none.
        LettuceFutures.awaitOrCancel(reply, Math.max(1, nanos), NANOSECONDS);
    }
}
