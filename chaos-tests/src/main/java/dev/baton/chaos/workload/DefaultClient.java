package dev.baton.chaos.workload;

import io.lettuce.core.cluster.RedisClusterClient;
import java.util.Set;
import java.util.function.BiConsumer;
import redis.clients.jedis.DefaultJedisClientConfig;
import redis.clients.jedis.HostAndPort;
import redis.clients.jedis.SslOptions;

/** A cluster client that is given a seed and a password, and no other setting. */
enum DefaultClient {
    LETTUCE,
    JEDIS;

    /** Connects, and returns the client's SET. */
    BiConsumer<String, String> connect(Target target) {
        return switch (this) {
            case LETTUCE -> RedisClusterClient.create(target.uri()).connect().sync()::set;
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
}
