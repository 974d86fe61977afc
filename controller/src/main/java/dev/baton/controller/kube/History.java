package dev.baton.controller.kube;

import static java.util.function.Predicate.not;
import static java.util.stream.Collectors.toMap;

import dev.baton.api.ValkeyClusterStatus;
import dev.baton.controller.model.Snapshot;
import dev.baton.controller.model.server.Slots;
import dev.baton.controller.model.topology.Shard;
import io.fabric8.kubernetes.client.utils.KubernetesSerialization;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * What the planner must know of a cluster's past. Status shows it, but a restore drops status, so it is read from the
 * accepted spec's ConfigMap.
 */
public record History(List<Seen> shards, List<ValkeyClusterStatus.DataLoss> losses) {
    private static final KubernetesSerialization JSON = new KubernetesSerialization();

    /** A shard's slots, and the process that last served them. */
    public record Seen(int index, String slots, @Nullable String runId, Shard.@Nullable Term term) {}

    public static History of(Snapshot snapshot, List<ValkeyClusterStatus.DataLoss> losses) {
        List<Seen> shards = new ArrayList<>();
        Slots unowned = snapshot.unownedSlots();
        for (Shard shard : snapshot.shards()) {
            Shard.LastSeen seen = shard.seenNow(unowned);
            shards.add(new Seen(
                    shard.index(),
                    seen.slots().toString(),
                    seen.runId().orElse(null),
                    seen.term().orElse(null)));
        }
        return new History(shards, losses);
    }

    /** Status stands in for a ConfigMap that has just been made, or that an earlier release left without one. */
    public static History of(Optional<String> stored, ValkeyClusterStatus status) {
        List<Seen> shown = status.shards().stream()
                .map(it -> new Seen(it.index(), it.slots(), it.runId(), null))
                .toList();
        return stored.filter(not(String::isEmpty))
                .map(json -> JSON.unmarshal(json, History.class))
                .orElseGet(() -> new History(shown, status.dataLosses()));
    }

    public String json() {
        return JSON.asJson(this);
    }

    public Map<Integer, Shard.LastSeen> lastSeen() {
        return shards.stream()
                .collect(toMap(
                        Seen::index,
                        it -> new Shard.LastSeen(
                                Slots.parse(it.slots()),
                                Optional.ofNullable(it.runId()),
                                Optional.ofNullable(it.term()))));
    }
}
