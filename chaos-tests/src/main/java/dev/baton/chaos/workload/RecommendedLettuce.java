package dev.baton.chaos.workload;

import io.lettuce.core.RedisURI;
import io.lettuce.core.SocketOptions;
import io.lettuce.core.TimeoutOptions;
import io.lettuce.core.cluster.ClusterClientOptions;
import io.lettuce.core.cluster.ClusterTopologyRefreshOptions;
import io.lettuce.core.cluster.RedisClusterClient;
import java.time.Duration;

/** The settings with which Lettuce follows a roll promptly. */
public final class RecommendedLettuce {

    private RecommendedLettuce() {}

    public static RedisClusterClient create(RedisURI seed) {
        // The default of 60 s also bounds a refresh of the slot map, which a dead member would then hold up.
        RedisClusterClient client = RedisClusterClient.create(
                RedisURI.builder(seed).withTimeout(Duration.ofSeconds(2)).build());
        client.setOptions(ClusterClientOptions.builder()
                .topologyRefreshOptions(ClusterTopologyRefreshOptions.builder()
                        // By default a redirect refreshes the map at most once in 5 s.
                        .adaptiveRefreshTriggersTimeout(Duration.ofMillis(200))
                        // The seed leads to a ready pod. Asking every member would wait for those that are restarting.
                        .dynamicRefreshSources(false)
                        .enablePeriodicRefresh(Duration.ofSeconds(10))
                        .build())
                // A redirect may name a member that joined after the last refresh.
                .validateClusterNodeMembership(false)
                .socketOptions(SocketOptions.builder()
                        .connectTimeout(Duration.ofSeconds(1))
                        // A connection to a pod whose node has died stays open, and would swallow the calls
                        // to that member once it is a primary again. This needs netty-transport-native-epoll.
                        .tcpUserTimeout(SocketOptions.TcpUserTimeoutOptions.builder()
                                .tcpUserTimeout(Duration.ofSeconds(3))
                                .enable()
                                .build())
                        .build())
                // Longer than the 5 s for which a failed hand-over can pause writes.
                .timeoutOptions(TimeoutOptions.enabled(Duration.ofSeconds(10)))
                .build());
        return client;
    }
}
