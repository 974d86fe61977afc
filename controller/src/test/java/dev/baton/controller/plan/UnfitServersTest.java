package dev.baton.controller.plan;

import static dev.baton.controller.plan.Outcomes.acts;
import static dev.baton.controller.plan.Outcomes.stalls;
import static org.assertj.core.api.Assertions.assertThat;

import dev.baton.controller.model.desired.Revision;
import dev.baton.controller.model.desired.ServerSettings;
import dev.baton.controller.model.desired.Settings;
import dev.baton.controller.model.member.AppliedSettings;
import dev.baton.controller.model.server.Replication;
import dev.baton.controller.model.server.Server;
import dev.baton.controller.plan.action.Reason;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

/** Servers that lack writes, cannot save, cannot start, or run the wrong version. */
class UnfitServersTest {

    @ParameterizedTest
    @MethodSource({"gaps", "disks", "crashLoops", "versions"})
    void plans(Outcomes row) {
        row.check();
    }

    static List<Outcomes> gaps() {
        Consumer<Sketch> primaryGone = it -> {
            it.persistent = true;
            it.member(0, 0).podGone();
            it.member(0, 1).link = Replication.Link.DOWN;
        };
        return List.of(
                stalls(
                        "a diverged replica takes no hand-over, and stands for no election",
                        Reason.REPLICA_DIVERGED,
                        it -> {
                            it.lastPrimaryToRoll();
                            it.member(0, 1).gap = Replication.Gap.DIVERGED;
                        },
                        "ApplySettings 0-1"),
                acts(
                        "an outdated one is simply replaced",
                        it -> {
                            it.handedOver(Duration.ofSeconds(5));
                            it.member(0, 0).gap = Replication.Gap.DIVERGED;
                        },
                        "ApplySettings 0-0",
                        "Restart 0-0"),
                acts(
                        "one that has started from such files gets new ones",
                        it -> {
                            it.persistent = true;
                            it.member(0, 1).gap = Replication.Gap.DIVERGED_EARLIER;
                        },
                        "ApplySettings 0-1",
                        "SetFilesAside 0-1"),
                acts(
                        "unless they are the last copy",
                        it -> {
                            it.member(0, 0).podGone();
                            it.member(0, 1).link = Replication.Link.DOWN;
                            it.member(0, 1).gap = Replication.Gap.DIVERGED_EARLIER;
                        },
                        "CreatePod 0-0",
                        "Promote 0-1 FORCE",
                        "ApplySettings 0-1"),
                acts("a replica waits for the volume of a primary that was stopped", primaryGone, "CreatePod 0-0"),
                acts(
                        "but not beyond the node timeout",
                        primaryGone.andThen(it -> it.member(0, 0).failing = true),
                        "CreatePod 0-0",
                        "Promote 0-1 FORCE"),
                acts(
                        "unless it is known to have fallen behind",
                        primaryGone.andThen(it -> {
                            it.member(0, 0).failing = true;
                            it.member(0, 1).gap = Replication.Gap.FELL_BEHIND;
                        }),
                        "CreatePod 0-0",
                        "ApplySettings 0-1"));
    }

    static List<Outcomes> disks() {
        Consumer<Sketch> failing = it -> {
            it.configured(new Settings(Map.of("save", "60 1")));
            it.member(1, 0).disk = Server.Disk.SNAPSHOT_FAILED;
        };
        return List.of(
                stalls(
                        "a primary that cannot save hands over, paused or not",
                        Reason.DISK_FAILING,
                        failing.andThen(it -> it.paused = true),
                        "HandOver 1-0"),
                stalls(
                        "but not to a replica that cannot either",
                        Reason.DISK_FAILING,
                        failing.andThen(it -> it.member(1, 1).disk = Server.Disk.SNAPSHOT_FAILED)),
                acts(
                        "with no save points, nothing follows from a failed snapshot",
                        it -> it.member(1, 0).disk = Server.Disk.SNAPSHOT_FAILED));
    }

    static List<Outcomes> crashLoops() {
        Settings unknown = new Settings(Map.of("cluster-config-save-behavior", "best-effort"));
        Consumer<Sketch> canaryCrashes = it -> {
            it.target = Sketch.NEW;
            it.member(0, 1).restartedOnto(Sketch.NEW);
            it.member(0, 1).crashesAtStart();
        };
        Consumer<Sketch> onSettings = canaryCrashes.andThen(
                it -> it.member(0, 1).settings = AppliedSettings.inFile(ServerSettings.of(Sketch.NEW, unknown)));
        Consumer<Sketch> damaged = it -> {
            it.persistent = true;
            it.member(1, 1).crashesAtStart();
        };
        return List.of(
                stalls(
                        "stored settings that the spec has dropped are dropped",
                        Reason.POD_STUCK,
                        onSettings.andThen(it -> it.accepted = unknown),
                        "StoreSettings"),
                stalls("and the pod that started with them is replaced", Reason.POD_STUCK, onSettings, "DeletePod 0-1"),
                stalls(
                        "a canary's files are left alone",
                        Reason.POD_STUCK,
                        canaryCrashes.andThen(it -> it.persistent = true)),
                stalls("damaged files are set aside", Reason.POD_STUCK, damaged, "SetFilesAside 1-1"),
                stalls("but only once", Reason.POD_STUCK, damaged.andThen(it -> {
                    it.member(1, 1).volumeSetAside = Optional.of("uid");
                    it.member(1, 1).podSetsAside = Optional.of("uid");
                })),
                stalls(
                        "and never while the shard's primary is silent",
                        Reason.POD_STUCK,
                        damaged.andThen(it -> it.member(1, 0).silent(Server.Silence.NO_ANSWER))),
                stalls(
                        "with no volume, a pod that once ran is replaced",
                        Reason.POD_STUCK,
                        it -> it.member(1, 1).crashesAtStart(),
                        "DeletePod 1-1"),
                stalls("and one that never did is not", Reason.POD_STUCK, it -> {
                    it.member(1, 1).crashesAtStart();
                    it.member(1, 1).listedAt = Optional.empty();
                }));
    }

    static List<Outcomes> versions() {
        Revision own = Sketch.withImage("registry.example.com/cache:1.4");
        return List.of(
                acts("a private tag is left to the canary", it -> it.target = own, "Restart 0-1"),
                acts(
                        "also in a repository named valkey",
                        it -> it.target = Sketch.withImage("registry.example.com/valkey:1.4"),
                        "Restart 0-1"),
                stalls("which is then asked", Reason.DOWNGRADE_HELD, it -> {
                    it.target = own;
                    it.member(0, 1).revision = own;
                    it.member(0, 1).majorVersion = 8;
                }));
    }

    @ParameterizedTest
    @CsvSource({"NO_STREAM_YET, 99, false", "NO_STREAM_YET, 100, true", "NONE, 99, true"})
    void aClusterIsNotReadyWhileWritesWaitForANewReplicasStreamToBegin(
            Replication.Gap gap, long offset, boolean ready) {
        Plan plan = new Planner().plan(Sketch.of(it -> {
            it.member(0, 1).gap = gap;
            it.member(0, 1).keys = offset;
        }));

        assertThat(plan.isSettled()).isEqualTo(ready);
    }
}
