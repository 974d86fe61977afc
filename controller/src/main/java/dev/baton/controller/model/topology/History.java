package dev.baton.controller.model.topology;

import static java.util.function.Predicate.not;
import static java.util.stream.Collectors.toMap;

import dev.baton.api.ValkeyClusterStatus;
import dev.baton.api.ValkeyClusterStatus.DataLoss;
import dev.baton.controller.model.Snapshot;
import dev.baton.controller.model.server.Slots;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What the planner must know of a cluster's past. It is stored as one line for each shard and each loss.
 *
 * @param lastSeen by shard index
 */
public record History(Map<Integer, Shard.LastSeen> lastSeen, List<DataLoss> losses) {

    public static History of(Snapshot snapshot, List<DataLoss> losses) {
        Slots unowned = snapshot.unownedSlots();
        List<Shard> lost = snapshot.withoutPrimary().toList();
        return new History(
                snapshot.shards().stream()
                        .collect(toMap(Shard::index, it -> afterLosses(it, it.seenNow(unowned, lost), losses))),
                losses);
    }

    // The heir to lost slots may never have heard of their owner's epoch. Its term is the later one all the same.
    private static Shard.LastSeen afterLosses(Shard shard, Shard.LastSeen seen, List<DataLoss> losses) {
        boolean beginsAnew = shard.primary().isEmpty()
                && shard.all().stream()
                        .flatMap(member -> member.up().stream())
                        .filter(up -> !up.isReplica() && !up.ownsSlots())
                        .anyMatch(up ->
                                losses.stream().anyMatch(loss -> loss.runId().equals(up.runId())));
        return beginsAnew ? new Shard.LastSeen(seen.slots(), seen.runId(), Optional.empty()) : seen;
    }

    /** For a cluster that has none stored yet. */
    public static History of(ValkeyClusterStatus status) {
        Map<Integer, Shard.LastSeen> shown = new HashMap<>();
        status.shards().forEach(it -> shown.put(it.index(), seen(it.slots(), it.runId(), Optional.empty())));
        return new History(shown, status.dataLosses());
    }

    public static History parse(String text) {
        History history = new History(new HashMap<>(), new ArrayList<>());
        for (String[] words : text.lines().map(line -> line.split(";", -1)).toList()) {
            int shard = Integer.parseInt(words[1]);
            if (words[0].equals("loss")) {
                history.losses.add(new DataLoss(
                        words[4], shard, words[2], Slots.parse(words[2]).size(), words[3]));
            } else {
                Optional<String> epoch = Stream.of(words).skip(4).findFirst();
                Optional<Shard.Term> term = epoch.map(it -> new Shard.Term(Long.parseLong(it), words[5]));
                history.lastSeen.put(shard, seen(words[2], words[3], term));
            }
        }
        return history;
    }

    private static Shard.LastSeen seen(String slots, @Nullable String runId, Optional<Shard.Term> term) {
        return new Shard.LastSeen(Slots.parse(slots), Optional.ofNullable(runId).filter(not(String::isEmpty)), term);
    }

    public boolean hasServed() {
        return lastSeen.values().stream().anyMatch(seen -> !seen.slots().isEmpty());
    }

    @Override
    public String toString() {
        List<String> lines = new ArrayList<>();
        lastSeen.forEach((shard, seen) -> lines.add(
                "shard;" + shard + ";" + seen.slots() + ";" + seen.runId().orElse("")
                        + seen.term()
                                .map(term -> ";" + term.epoch() + ";" + term.history())
                                .orElse("")));
        losses.forEach(it -> lines.add("loss;" + it.shard() + ";" + it.slots() + ";" + it.runId() + ";" + it.time()));
        return String.join("\n", lines);
    }
}
