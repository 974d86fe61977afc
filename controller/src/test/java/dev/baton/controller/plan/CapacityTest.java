package dev.baton.controller.plan;

import static dev.baton.controller.plan.Outcomes.acts;
import static dev.baton.controller.plan.Outcomes.stalls;

import dev.baton.api.Rollout;
import dev.baton.controller.model.desired.Limits;
import dev.baton.controller.model.desired.ServerSettings;
import dev.baton.controller.model.desired.Settings;
import dev.baton.controller.model.member.AppliedSettings;
import dev.baton.controller.model.member.SlotSizes;
import dev.baton.controller.model.server.Server;
import dev.baton.controller.model.server.Slots;
import dev.baton.controller.plan.action.Reason;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Changes that would leave the data too little memory or disk. Each server holds 100 MiB. */
class CapacityTest {
    private static final Settings LOWER = new Settings(Map.of("maxmemory", "15mb", "maxmemory-policy", "allkeys-lru"));
    private static final Settings APPEND_ONLY = new Settings(Map.of("appendonly", "yes"));
    private static final Slots FIRST_TO_MOVE = Slots.range(10922, 12969);

    @ParameterizedTest
    @MethodSource({"memory", "disk", "trial", "slots"})
    void plans(Outcomes row) {
        row.check();
    }

    static List<Outcomes> memory() {
        return List.of(
                stalls("a maxmemory below the data", Reason.MEMORY_TOO_SMALL, it -> it.settings = LOWER),
                acts(
                        "unless that check is skipped",
                        it -> {
                            it.settings = LOWER;
                            it.skipChecks = List.of(Rollout.Check.MEMORY);
                        },
                        "TrySettings 0-1"),
                acts(
                        "a full cache can change its other settings",
                        it -> {
                            it.settings = new Settings(Map.of("maxmemory", "99mb", "maxmemory-policy", "allkeys-lru"));
                            everyMember(it, member -> member.maxBytes = 99 << 20);
                        },
                        "TrySettings 0-1"),
                stalls("eviction is switched on far above maxmemory", Reason.MEMORY_TOO_SMALL, it -> {
                    it.settings = LOWER;
                    everyMember(it, member -> member.maxBytes = 15 << 20);
                }),
                stalls(
                        "a server has grown since the setting was accepted",
                        Reason.MEMORY_TOO_SMALL,
                        it -> {
                            it.configured(LOWER);
                            it.member(1, 0).given(Settings.NONE);
                        },
                        "ApplySettings 1-0"),
                stalls(
                        "a maxmemory above a limit that the spec does not show",
                        Reason.MEMORY_TOO_SMALL,
                        it -> {
                            it.settings = Sketch.SETTINGS;
                            it.member(1, 0).limits = memoryLimit(512);
                        },
                        "ApplySettings 1-0"),
                stalls("such a limit sets no default that would evict", Reason.MEMORY_TOO_SMALL, it -> {
                    it.member(1, 0).limits = memoryLimit(128);
                    it.member(1, 0).settings = AppliedSettings.NONE.taken(
                            "run-c-valkey-1-0",
                            ServerSettings.of(Sketch.OLD, memoryLimit(128), new Settings(Map.of("maxmemory", "0"))));
                }),
                stalls(
                        "a replica with less maxmemory than the data takes no hand-over",
                        Reason.MEMORY_TOO_SMALL,
                        it -> {
                            it.member(1, 0).nodeLeaving = true;
                            it.member(1, 1).maxBytes = 50 << 20;
                        }),
                stalls(
                        "the canary shows that the new pods get less",
                        Reason.MEMORY_TOO_SMALL,
                        it -> {
                            it.rolledReplicasOf(0);
                            it.member(0, 1).limits = memoryLimit(128);
                            it.member(0, 1).maxBytes = 1;
                        },
                        "ApplySettings 0-1"));
    }

    static List<Outcomes> disk() {
        return List.of(
                stalls("an append-only file above the ephemeral-storage limit", Reason.DISK_TOO_SMALL, it -> {
                    it.settings = APPEND_ONLY;
                    it.member(2, 0).limits = storageLimit(250);
                }),
                stalls("snapshots too", Reason.DISK_TOO_SMALL, it -> {
                    it.settings = new Settings(Map.of("save", "60 1"));
                    it.member(2, 0).limits = storageLimit(150);
                }),
                stalls("nor does a roll bring them in", Reason.DISK_TOO_SMALL, it -> {
                    it.target = Sketch.NEW;
                    it.settings = APPEND_ONLY;
                    it.member(2, 0).limits = storageLimit(250);
                }),
                acts(
                        "with room, it is tried",
                        it -> {
                            it.settings = APPEND_ONLY;
                            it.member(2, 0).limits = storageLimit(270);
                        },
                        "TrySettings 0-1"),
                stalls("a volume that is too small", Reason.DISK_TOO_SMALL, it -> {
                    it.persistent = true;
                    it.settings = APPEND_ONLY;
                    it.member(2, 0).usedBytes = 600 << 20;
                }),
                acts(
                        "unless that check is skipped",
                        it -> {
                            it.settings = APPEND_ONLY;
                            it.member(2, 0).limits = storageLimit(50);
                            it.skipChecks = List.of(Rollout.Check.DISK);
                        },
                        "TrySettings 0-1"));
    }

    static List<Outcomes> trial() {
        Consumer<Sketch> trying = it -> {
            it.settings = APPEND_ONLY;
            it.member(0, 1).given(APPEND_ONLY);
            it.tried("run-c-valkey-0-1", Duration.ZERO);
            it.member(0, 1).appendOnly = true;
        };
        return List.of(
                acts(
                        "nothing is stored while the first file is written",
                        trying.andThen(it -> it.member(0, 1).disk = Server.Disk.REWRITING_APPEND_ONLY_FILE)),
                stalls(
                        "nor if that fails",
                        Reason.DISK_FAILING,
                        trying.andThen(it -> it.member(0, 1).disk = Server.Disk.APPEND_ONLY_FILE_FAILED)),
                acts("once it is written, the settings are stored", trying, "StoreSettings"),
                acts(
                        "then replicas begin before their primaries",
                        trying.andThen(it -> it.accepted = APPEND_ONLY),
                        "ApplySettings 0-0",
                        "ApplySettings 1-1",
                        "ApplySettings 2-1"),
                acts(
                        "a primary does not begin while it has the only copy",
                        trying.andThen(it -> {
                            it.accepted = APPEND_ONLY;
                            it.member(0, 1).starting();
                        }),
                        "ApplySettings 1-1",
                        "ApplySettings 2-1"),
                stalls(
                        "a server that ended over them is the only one to get them",
                        Reason.CONFIG_REJECTED,
                        trying.andThen(it -> it.member(0, 1).podGone()),
                        "CreatePod 0-1",
                        "Forget node-0-1"),
                stalls("nor, later, its primary", Reason.CONFIG_REJECTED, it -> {
                    it.settings = new Settings(Map.of("hz", "20"));
                    it.tried("former run", Duration.ofMinutes(2));
                    IntStream.range(0, 3).forEach(shard -> it.member(shard, 1).starting());
                }),
                stalls("nor a primary that has no replica", Reason.CONFIG_REJECTED, it -> {
                    it.settings = new Settings(Map.of("hz", "20"));
                    it.tried("former run", Duration.ofMinutes(2));
                    it.withoutReplicas();
                }),
                acts(
                        "a revert closes the trial",
                        it -> {
                            it.settings = APPEND_ONLY;
                            it.tried("former run", Duration.ZERO);
                            it.settings = Settings.NONE;
                        },
                        "StoreSettings"),
                stalls("and its successor does not get them either", Reason.CONFIG_REJECTED, it -> {
                    it.settings = APPEND_ONLY;
                    it.tried("former run", Duration.ofSeconds(59));
                }));
    }

    static List<Outcomes> slots() {
        Consumer<Sketch> tight = it -> {
            it.shards = 2;
            it.member(0, 0).maxBytes = 190 << 20;
            it.member(1, 0).maxBytes = 160 << 20;
        };
        return List.of(
                acts("slots are measured if the whole source would not fit", tight, "MeasureSlots 2-0"),
                acts(
                        "and go on being measured",
                        tight.andThen(it -> measured(it, Slots.range(10922, 11000), 1, 0)),
                        "MeasureSlots 2-0"),
                acts(
                        "small ones move as planned",
                        tight.andThen(it -> measured(it, FIRST_TO_MOVE, 40, 0)),
                        "Migrate 2-0 to 1-0"),
                acts(
                        "large ones go where there is room",
                        tight.andThen(it -> measured(it, FIRST_TO_MOVE, 60, 0)),
                        "Migrate 2-0 to 0-0"),
                stalls("or nowhere", Reason.DATA_DOES_NOT_FIT, tight.andThen(it -> measured(it, FIRST_TO_MOVE, 90, 0))),
                stalls(
                        "what the source has gained since may all be in them",
                        Reason.DATA_DOES_NOT_FIT,
                        tight.andThen(it -> measured(it, FIRST_TO_MOVE, 40, 50))));
    }

    private static void measured(Sketch sketch, Slots slots, long mebibytes, long grownBy) {
        sketch.member(2, 0).slotSizes =
                Optional.of(new SlotSizes(slots, mebibytes << 20, (100 - grownBy) << 20, Sketch.NOW));
    }

    private static void everyMember(Sketch sketch, Consumer<MemberSketch> change) {
        IntStream.range(0, 6).forEach(i -> change.accept(sketch.member(i / 2, i % 2)));
    }

    private static Limits memoryLimit(long mebibytes) {
        return new Limits(OptionalLong.of(mebibytes << 20), OptionalLong.empty());
    }

    private static Limits storageLimit(long mebibytes) {
        return new Limits(OptionalLong.empty(), OptionalLong.of(mebibytes << 20));
    }
}
