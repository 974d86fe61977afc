package dev.baton.chaos.clients;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.baton.chaos.workload.RecommendedLettuce;
import io.lettuce.core.RedisURI;
import io.lettuce.core.cluster.RedisClusterClient;
import io.lettuce.core.pubsub.RedisPubSubAdapter;
import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.time.Duration;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import redis.clients.jedis.DefaultJedisClientConfig;
import redis.clients.jedis.HostAndPort;
import redis.clients.jedis.JedisPubSub;
import redis.clients.jedis.exceptions.JedisException;

/** Wraps Lettuce or Jedis, in the protocol of chaos-tests/clients/README.md. */
public final class JavaAdapter {
    private static final String HOST = System.getenv("VALKEY_HOST");
    private static final String PASSWORD = System.getenv("VALKEY_PASSWORD");

    private static final boolean CURED = Boolean.parseBoolean(System.getenv("CURED"));

    private JavaAdapter() {}

    public static void main(String[] args) {
        Map<String, Map<String, Consumer<String>>> clients = new ConcurrentHashMap<>();
        ExecutorService calls = Executors.newCachedThreadPool();
        new BufferedReader(new InputStreamReader(System.in, UTF_8))
                .lines()
                .map(line -> line.split(" ", 4))
                .forEach(words -> calls.execute(() -> {
                    try {
                        if (words[2].equals("connect")) {
                            clients.put(words[1], args[0].equals("lettuce") ? lettuce() : jedis(calls));
                        } else {
                            clients.get(words[1]).get(words[2]).accept(words[3]);
                        }
                        System.out.println(words[0] + " ok");
                    } catch (RuntimeException e) {
                        System.out.println(words[0] + " error " + e.toString().replaceAll("\\s+", " "));
                    }
                }));
        System.exit(0);
    }

    private static Map<String, Consumer<String>> lettuce() {
        RedisURI seed = RedisURI.Builder.redis(HOST)
                .withPassword(PASSWORD.toCharArray())
                .build();
        RedisClusterClient client = CURED ? RecommendedLettuce.create(seed) : RedisClusterClient.create(seed);
        var commands = client.connect().sync();
        return Map.of(
                "set", key -> commands.set(key, "value"),
                "pop", key -> commands.blpop(1, key),
                "subscribe",
                        channel -> {
                            var subscription = client.connectPubSub();
                            subscription.addListener(new RedisPubSubAdapter<>() {
                                @Override
                                public void message(String from, String message) {
                                    System.out.println("message");
                                }
                            });
                            subscription.sync().subscribe(channel);
                        });
    }

    private static Map<String, Consumer<String>> jedis(ExecutorService threads) {
        var client = redis.clients.jedis.RedisClusterClient.builder()
                .nodes(Set.of(new HostAndPort(HOST, 6379)))
                .clientConfig(
                        DefaultJedisClientConfig.builder().password(PASSWORD).build())
                .build();
        JedisPubSub listener = new JedisPubSub() {
            @Override
            public void onMessage(String from, String message) {
                System.out.println("message");
            }
        };
        return Map.of(
                "set", key -> client.set(key, "value"),
                "pop", key -> client.blpop(1, key),
                "subscribe", channel -> threads.execute(() -> stay(() -> client.subscribe(listener, channel))));
    }

    /** Jedis throws when a subscriber's connection ends, and leaves it to the application to subscribe again. */
    private static void stay(Runnable subscription) {
        do {
            try {
                subscription.run();
            } catch (JedisException ended) {
                LockSupport.parkNanos(Duration.ofMillis(100).toNanos());
            }
        } while (CURED);
    }
}
