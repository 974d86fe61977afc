package dev.baton.controller.model.desired;

import static java.util.Comparator.comparing;
import static java.util.Objects.requireNonNull;

import dev.baton.acl.FullSync;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * The revisions that are stored for a cluster, by id.
 *
 * @param target the one that the spec asks for
 * @param proofs for each revision that a member has served on, its place in the order of those proofs
 * @param settings for each revision, the live settings that one of its servers has accepted
 * @param trial that of the target's next live settings
 */
public record Revisions(
        String target,
        Map<String, Revision> stored,
        Map<String, Long> proofs,
        Map<String, Settings> settings,
        Optional<Trial> trial) {

    /** The revision that was proven last. Lost pods come back on it until the target is proven too. */
    public Optional<String> lastProven() {
        return proofs.entrySet().stream().max(Map.Entry.comparingByValue()).map(Map.Entry::getKey);
    }

    public boolean targetIsProven() {
        return lastProven().filter(target::equals).isPresent();
    }

    public long nextProof() {
        return proofs.values().stream().mapToLong(Long::longValue).max().orElse(0) + 1;
    }

    public Settings settingsOf(String id) {
        return settings.getOrDefault(id, Settings.NONE);
    }

    /** A new revision begins with values that servers have taken. Its first pod then tries the rest. */
    public Settings settingsForNew(Settings wanted) {
        return lastProven().map(this::settingsOf).orElse(Settings.NONE).stillIn(wanted);
    }

    /** Dual-channel from when it is wanted until no stored revision has it, since older pods keep their settings. */
    public FullSync fullSync(Settings wanted) {
        return Stream.concat(Stream.of(wanted), settings.values().stream())
                        .anyMatch(it -> it.isOn("dual-channel-replication-enabled"))
                ? FullSync.DUAL_CHANNEL
                : FullSync.SINGLE_CHANNEL;
    }

    /** The last one that mounts a volume. A member that has one needs it, also once the spec has no persistence. */
    public Optional<String> lastPersistent() {
        return stored.keySet().stream()
                .filter(id -> requireNonNull(stored.get(id)).persistent())
                .max(comparing((String id) -> proofs.getOrDefault(id, 0L))
                        .thenComparing(target::equals)
                        .thenComparing(id -> id));
    }

    /** Volumes outlast the spec's persistence, and an edit must still reach the pods that mount them. */
    public List<Revision> toStore(Revision wanted, boolean volumesRemain) {
        return volumesRemain && !wanted.persistent() && lastPersistent().isPresent()
                ? List.of(wanted, wanted.withVolume())
                : List.of(wanted);
    }

    /** The target as a member that has a volume runs it. */
    public Optional<String> targetWithVolume() {
        return find(target)
                .map(it -> it.persistent() ? target : it.withVolume().id())
                .filter(stored::containsKey);
    }

    public Optional<Revision> find(String id) {
        return Optional.ofNullable(stored.get(id));
    }
}
