package dev.baton.chaos.workload;

import io.lettuce.core.cluster.RedisClusterClient;
import io.lettuce.core.cluster.event.ClusterTopologyChangedEvent;
import java.util.Set;
import java.util.function.BiConsumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import redis.clients.jedis.DefaultJedisClientConfig;
import redis.clients.jedis.HostAndPort;
import redis.clients.jedis.SslOptions;

/** A cluster client that is given a seed and a password, and no other setting. */
enum DefaultClient {
    LETTUCE,
    JEDIS;

    private static final Logger LOG = LoggerFactory.getLogger(DefaultClient.class);

    /** Connects, and returns the client's SET. */
    BiConsumer<String, String> connect(Target target) {
        return switch (this) {
            case LETTUCE ->
                loggingMaps(RedisClusterClient.create(target.uri())).connect().sync()::set;
            case JEDIS ->
                redis.clients.jedis.RedisClusterClient.builder()
                        .nodes(Set.of(new HostAndPort(target.host(), target.port())))
                        .clientConfig(DefaultJedisClientConfig.builder()
                                .password(target.password())
                                .sslOptions(target.tls() ? SslOptions.defaults() : null)
                                .build())
                        .build()::set;
        };
    }

    // Lettuce closes its connections to addresses that a new map lacks, so the map is what explains a failed call.
    private static RedisClusterClient loggingMaps(RedisClusterClient client) {
        client.getResources()
                .eventBus()
                .subscribe(
                        ClusterTopologyChangedEvent.class,
                        change -> LOG.info(
                                "Lettuce adopts {}",
                                change.after().stream()
                                        .map(node -> node.getUri().getHost() + "="
                                                + node.getSlots().size())
                                        .toList()));
        return client;
    }
}
