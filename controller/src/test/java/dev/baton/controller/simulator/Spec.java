package dev.baton.controller.simulator;

import dev.baton.api.Persistence;
import dev.baton.api.Rollout;
import dev.baton.api.Scheduling;
import dev.baton.controller.model.desired.Desired;
import dev.baton.controller.model.desired.PodOptions;
import dev.baton.controller.model.desired.Revision;
import dev.baton.controller.model.desired.Settings;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/** The resource's spec, and the edits that its owner makes. */
final class Spec {
    static final String BAD_IMAGE = "valkey:typo";
    static final String REFUSED_IMAGE = "valkey:unsigned";
    private static final Map<String, String> SMALL = Map.of("memory", "1Gi");
    static final Map<String, String> LARGE = Map.of("memory", "8Gi");

    /** A setting's value, or a user's rules, that no server takes. */
    static final String REJECTED = "typo";

    static final String MISSING_CLASS = "gp3";
    static final int MOST_SHARDS = 4;

    // The clock starts at midnight, and no seed runs until noon.
    private static final Rollout.Window CLOSED = new Rollout.Window(List.of(), "23:00", "23:30", "UTC");

    private final World world;
    private final List<Runnable> edits;
    private final Map<Revision, String> ids = new HashMap<>();
    private final List<Revision> former = new ArrayList<>();
    int shards;
    boolean persistent;
    /** One seed in eight changes its persistence, and has pods that leave the clients' Service to restart. */
    final boolean changesStorage;

    private String storageClass = "a";
    final boolean replicated;
    private final boolean changesInPlace;
    int replicas;
    Revision revision;
    Rollout rollout;
    Persistence.ReclaimPolicy reclaimPolicy;
    String aclEdition = "acl";
    String rules = "";
    int rotation;
    Settings settings = Settings.NONE;
    Map<String, String> labels = Map.of();
    int volumeGibibytes = 1;
    boolean invalid;

    /** How many large pods the machines can hold. */
    int roomForLarge;

    Spec(World world, boolean replicated, boolean changesStorage) {
        this.changesStorage = changesStorage;
        this.world = world;
        this.replicated = replicated;
        shards = replicated ? 1 : world.oneOf(List.of(1, 2, 3, 3));
        replicas = world.oneOf(List.of(0, 1, 1, 1, 2));
        persistent = world.chance(0.5);
        reclaimPolicy = world.oneOf(List.of(Persistence.ReclaimPolicy.values()));
        rollout = anyRollout();
        changesInPlace = world.chance(0.6);
        revision = revision("valkey:9", SMALL, Map.of(), "");
        roomForLarge = world.between(0, 4);
        settings = new Settings(world.chance(0.2) ? Map.of("appendonly", "yes") : Map.of());
        // As with faults, each seed keeps to a few kinds, so that an edit often meets its own reversal.
        List<Runnable> kinds = List.of(
                this::editPods,
                this::editPods,
                this::editShards,
                this::editShards,
                this::editSettings,
                this::editAccess,
                this::editHolds);
        edits = List.of(changesStorage ? this::editStorage : this::editPods, world.oneOf(kinds), world.oneOf(kinds));
    }

    Desired desired() {
        Optional<Persistence> persistence = persistent
                ? Optional.of(new Persistence(volumeGibibytes + "Gi", storageClass, reclaimPolicy))
                : Optional.empty();
        return new Desired(shards, replicas, revision, persistence, rollout, settings, labels);
    }

    String revisionId() {
        return idOf(revision);
    }

    String idOf(Revision any) {
        return ids.computeIfAbsent(any, Revision::id);
    }

    void edit() {
        world.oneOf(edits).run();
        world.event("edit", toString());
    }

    /** An edit that any cluster can take. */
    void editHarmlessly() {
        if (world.chance(0.6)) {
            moveTo(anyThatWorks());
        }
        if (world.chance(0.5)) {
            replicas = world.between(0, 2);
        } else if (former.isEmpty()) {
            editShards();
        }
    }

    private void editShards() {
        if (replicated) {
            replicas = world.between(0, 2);
        } else {
            shards = world.between(1, MOST_SHARDS);
        }
    }

    private void editSettings() {
        Map<String, String> values = new TreeMap<>(settings.values());
        String name = world.oneOf(List.of("maxmemory", "timeout", "appendonly"));
        if (values.remove(name) == null || world.chance(0.3)) {
            values.put(
                    name,
                    switch (name) {
                        case "maxmemory" -> String.valueOf(world.oneOf(List.of(1L, 4L, 16L, 4096L)) << 20);
                        case "appendonly" -> "yes";
                        default -> world.chance(0.4) ? REJECTED : world.name("");
                    });
        }
        settings = new Settings(values);
    }

    private void editStorage() {
        switch (world.between(0, 4)) {
            case 0, 1 -> {
                persistent = !persistent || world.keeping.hibernates();
                moveTo(revision);
            }
            case 2 -> storageClass = world.oneOf(List.of("a", "b", "c", MISSING_CLASS));
            case 3 -> volumeGibibytes = world.between(1, 3);
            default -> editPods();
        }
    }

    void correctClass() {
        storageClass = storageClass.equals(MISSING_CLASS) ? world.oneOf(List.of("a", "b")) : storageClass;
    }

    private void editAccess() {
        if (world.chance(0.6)) {
            rotation++;
        } else {
            rules = world.chance(0.3) ? REJECTED : world.name("~");
        }
    }

    private void editHolds() {
        hold(world.chance(0.4), world.oneOf(List.of(0, 10, 60)), world.chance(0.3) ? List.of(CLOSED) : List.of());
    }

    void hold(boolean paused, int canarySeconds, List<Rollout.Window> windows) {
        rollout = new Rollout(
                rollout.strategy(),
                rollout.maxConcurrentShards(),
                rollout.drainSeconds(),
                paused,
                canarySeconds,
                windows,
                0,
                List.of());
    }

    void correctRejectedValues() {
        Map<String, String> values = new TreeMap<>(settings.values());
        values.values().removeIf(REJECTED::equals);
        settings = new Settings(values);
        rules = rules.equals(REJECTED) ? world.name("~") : rules;
    }

    static boolean isRejected(Settings settings) {
        return settings.values().containsValue(REJECTED);
    }

    private void editPods() {
        switch (world.between(0, 12)) {
            case 0, 1, 2, 3 -> moveTo(anyThatWorks());
            case 4 ->
                moveTo(revision(
                        world.oneOf(List.of(BAD_IMAGE, BAD_IMAGE, REFUSED_IMAGE)),
                        SMALL,
                        revision.config(),
                        restartedAt()));
            case 5 -> moveTo(revision("valkey:9", LARGE, revision.config(), restartedAt()));
            case 6, 7 -> world.anyOf(former).ifPresent(this::moveTo);
            case 8, 9 -> replicas = world.between(0, 2);
            case 10 -> rollout = anyRollout();
            case 11 -> {
                aclEdition = world.name("acl");
                labels = world.chance(0.3) ? Map.of() : Map.of("team", world.name(""));
                volumeGibibytes++;
                reclaimPolicy = world.oneOf(List.of(Persistence.ReclaimPolicy.values()));
            }
            default -> invalid = true;
        }
    }

    /** Goes back to the last revision that works anywhere. */
    void revert() {
        invalid = false;
        if (!works(revision)) {
            moveTo(former.stream().filter(Spec::works).toList().getLast());
        }
    }

    static boolean works(Revision revision) {
        return !revision.image().equals(BAD_IMAGE) && !revision.image().equals(REFUSED_IMAGE) && !isLarge(revision);
    }

    static boolean isLarge(Revision revision) {
        return revision.requests().equals(LARGE);
    }

    private void moveTo(Revision next) {
        former.add(revision);
        revision = revision(next.image(), next.requests(), next.config(), next.restartedAt());
        invalid = false;
    }

    private Revision anyThatWorks() {
        String image = works(revision) ? revision.image() : "valkey:9";
        Map<String, String> requests = works(revision) ? revision.requests() : SMALL;
        return switch (world.between(0, 2)) {
            case 0 -> revision(world.name("valkey:9."), requests, revision.config(), restartedAt());
            case 1 -> revision(image, requests, Map.of("tcp-backlog", List.of(world.name(""))), restartedAt());
            default -> revision(image, Map.of("memory", world.name("") + "Mi"), revision.config(), restartedAt());
        };
    }

    private String restartedAt() {
        return changesInPlace && world.chance(0.9) ? revision.restartedAt() : world.name("");
    }

    private Revision revision(
            String image, Map<String, String> requests, Map<String, List<String>> config, String restartedAt) {
        Map<String, List<String>> all = new TreeMap<>(config);
        if (replicated) {
            all.put(Revision.CLUSTER_ENABLED, List.of("no"));
        }
        return new Revision(
                image,
                List.of(),
                requests,
                Map.of(),
                all,
                persistent,
                Scheduling.DEFAULT,
                PodOptions.DEFAULT,
                restartedAt);
    }

    private Rollout anyRollout() {
        return new Rollout(
                world.chance(0.7) ? Rollout.Strategy.IN_PLACE : world.oneOf(List.of(Rollout.Strategy.values())),
                world.oneOf(List.of(1, 2, 8, 8)),
                world.oneOf(List.of(0, 5, 35)),
                false,
                0,
                List.of(),
                0,
                List.of());
    }

    @Override
    public String toString() {
        return "%s, %d replicas, %s, revision %s (%s%s), %s, %s%s"
                .formatted(
                        replicated ? "mode Replication" : shards + " shards",
                        replicas,
                        persistent
                                ? "volumes (" + reclaimPolicy + ", " + volumeGibibytes + "Gi of " + storageClass + ")"
                                : "no volumes",
                        revision.id(),
                        revision.image(),
                        isLarge(revision) ? ", room for " + roomForLarge : "",
                        rollout,
                        List.of(aclEdition, rules, "rotation " + rotation, settings.values()),
                        invalid ? ", invalid" : "");
    }
}
