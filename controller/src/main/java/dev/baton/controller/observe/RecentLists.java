package dev.baton.controller.observe;

import dev.baton.controller.model.ClusterId;
import dev.baton.controller.model.Timings;
import io.fabric8.kubernetes.api.model.HasMetadata;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;

/**
 * Spares the API server while a cluster waits, and is looked at several times a second. A list is used again until a
 * watch reports a change to its kind, or Baton acts. Unlike a watch's cache, it can never lack Baton's own writes.
 */
public final class RecentLists {
    private record Entry(Instant askedAt, CompletableFuture<? extends List<? extends HasMetadata>> items) {
        boolean isUsable(Instant now) {
            return !items.isCompletedExceptionally()
                    && Duration.between(askedAt, now).abs().compareTo(Timings.LIST_LIFE) < 0;
        }
    }

    private final InstantSource clock;
    private final Map<String, Map<Class<?>, Entry>> byCluster = new ConcurrentHashMap<>();

    public RecentLists(InstantSource clock) {
        this.clock = clock;
    }

    // It is stored before the answer comes, so a change that overtakes the answer still discards it.
    <T extends HasMetadata> CompletableFuture<List<T>> get(ClusterId cluster, Class<T> kind, Supplier<List<T>> list) {
        Instant now = clock.instant();
        var lists =
                byCluster.computeIfAbsent(key(cluster.namespace(), cluster.name()), first -> new ConcurrentHashMap<>());
        Entry entry = lists.compute(
                kind,
                (same, last) -> last != null && last.isUsable(now) ? last : new Entry(now, Concurrently.start(list)));
        return entry.items().thenApply(items -> items.stream().map(kind::cast).toList());
    }

    public void changed(String namespace, String cluster, Class<? extends HasMetadata> kind) {
        Optional.ofNullable(byCluster.get(key(namespace, cluster))).ifPresent(lists -> lists.remove(kind));
    }

    public void discard(ClusterId cluster) {
        byCluster.remove(key(cluster.namespace(), cluster.name()));
    }

    private static String key(String namespace, String cluster) {
        return namespace + "/" + cluster;
    }
}
