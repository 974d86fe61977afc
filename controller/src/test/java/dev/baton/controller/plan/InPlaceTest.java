package dev.baton.controller.plan;

import static dev.baton.controller.plan.Outcomes.acts;
import static dev.baton.controller.plan.Outcomes.stalls;
import static org.assertj.core.api.Assertions.assertThat;

import dev.baton.api.Rollout;
import dev.baton.controller.model.desired.Limits;
import dev.baton.controller.model.desired.PodOptions;
import dev.baton.controller.model.desired.Revision;
import dev.baton.controller.model.desired.Settings;
import dev.baton.controller.model.member.Annotation;
import dev.baton.controller.model.member.Member;
import dev.baton.controller.model.member.PendingResize;
import dev.baton.controller.model.member.PendingRestart;
import dev.baton.controller.model.member.PendingStart;
import dev.baton.controller.model.member.ServerStart;
import dev.baton.controller.model.member.Sizing;
import dev.baton.controller.model.server.Replication;
import dev.baton.controller.model.server.Server;
import dev.baton.controller.plan.action.Reason;
import dev.baton.controller.plan.query.Backlogs;
import io.fabric8.kubernetes.api.model.Container;
import io.fabric8.kubernetes.api.model.ContainerBuilder;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

/** Which way a change takes, and each stage of a restart in place and of a resize. */
class InPlaceTest {
    private static final Revision SMALL = Sketch.revision(Sketch.OLD.image(), Map.of("memory", "1Gi"));
    private static final Revision LARGE = Sketch.revision(Sketch.OLD.image(), Map.of("memory", "2Gi"));

    @ParameterizedTest
    @MethodSource({"ways", "restarting", "resizing"})
    void plans(Outcomes outcomes) {
        outcomes.check();
    }

    static List<Outcomes> ways() {
        return List.of(
                acts("a new image restarts one replica in place", restart(it -> {}), "StopServer 0-1"),
                acts("also in a full cache, since nothing forks", full(it -> {}), "StopServer 0-1"),
                acts(
                        "but not its only replica, if the backlog cannot last",
                        full(it -> it.member(0, 0).backlog = new Server.Backlog(10 << 20, 5 << 20)),
                        "AddMember 0-2"),
                acts(
                        "nor with an append-only file",
                        full(it -> it.member(0, 1).appendOnly = true),
                        "ApplySettings 0-1",
                        "AddMember 0-2"),
                acts(
                        "a heap with holes gets a smaller limit in a new pod",
                        resize(LARGE, SMALL, it -> it.forEachMember(member -> member.unreturnedBytes = 650 << 20)),
                        "Restart 0-1"),
                acts(
                        "so does a pod whose resizePolicy would restart it",
                        resize(restartsOnResize(SMALL), restartsOnResize(LARGE), it -> {}),
                        "Restart 0-1"),
                acts("Replace makes a new pod", restart(it -> it.strategy = Rollout.Strategy.REPLACE), "Restart 0-1"),
                acts("so does a pod of the last release", it -> it.target = Sketch.NEW, "Restart 0-1"),
                acts("and a change of another field", it -> it.inPlaceTo(Sketch.pinnedTo("a")), "Restart 0-1"),
                acts(
                        "and a save that would pass the ephemeral-storage limit",
                        restart(it ->
                                it.member(0, 1).limits = new Limits(OptionalLong.empty(), OptionalLong.of(150 << 20))),
                        "Restart 0-1"),
                acts(
                        "and a copy that lacks writes",
                        restart(it -> it.member(0, 1).gap = Replication.Gap.DIVERGED),
                        "ApplySettings 0-1",
                        "Restart 0-1"),
                acts("and a first limit, which changes the QoS class", it -> it.inPlaceTo(LARGE), "Restart 0-1"),
                acts(
                        "and a new size together with a new image",
                        it -> {
                            it.allOn(SMALL);
                            it.inPlaceTo(Sketch.revision("valkey:9.1.0", Map.of("memory", "2Gi")));
                        },
                        "Restart 0-1"));
    }

    static List<Outcomes> restarting() {
        return List.of(
                acts(
                        "the config waits while the server saves",
                        stopped(member -> member.silent(Server.Silence.NO_ANSWER))),
                acts(
                        "and comes once it has ended",
                        stopped(member -> member.silent(Server.Silence.NOT_LISTENING)),
                        "StartServer 0-1"),
                acts(
                        "also in a paused roll",
                        stopped(member -> member.silent(Server.Silence.NOT_LISTENING))
                                .andThen(it -> it.paused = true),
                        "StartServer 0-1"),
                acts("a server that runs on has failed", stopped(member -> {}), "EndChange 0-1 fails"),
                acts(
                        "so has one that started from the old config, and it proves nothing",
                        started(member -> member.startedBy = 0),
                        "EndChange 0-1 fails"),
                acts(
                        "a failed one gets a new pod",
                        restart(it -> it.member(0, 1).notes.add(Annotation.NEEDS_NEW_POD.to("why"))),
                        "Restart 0-1"),
                acts(
                        "a server that loads is left alone, also after a revert",
                        started(member -> member.silent(Server.Silence.LOADING)).andThen(it -> it.target = Sketch.OLD)),
                acts(
                        "the status of its former container does not make it ready",
                        started(member ->
                                member.notes.add(Annotation.FORMER_CONTAINER.to(Sketch.NOW.minusSeconds(60))))),
                acts("one that serves counts again", started(member -> {}), "EndChange 0-1"),
                stalls(
                        "a bad image costs one replica",
                        Reason.POD_STUCK,
                        started(member -> member.stuck("no such image"))),
                acts(
                        "and a revert gives it a new pod, which no back-off holds",
                        started(member -> member.stuck("no such image")).andThen(it -> it.target = Sketch.OLD),
                        "Restart 0-1"),
                stalls(
                        "but while its file may be the last copy it starts again as it was, with no revert",
                        Reason.VOLUME_MAY_HOLD_DATA,
                        started(member -> member.stuck("no such image")).andThen(it -> it.replaced(it.member(0, 0))),
                        "StartServer 0-1"));
    }

    static List<Outcomes> resizing() {
        return List.of(
                acts("a replica is the canary", resize(SMALL, LARGE, it -> {}), "Resize 0-1 asks"),
                acts(
                        "then all go at once, and none hands over",
                        resize(SMALL, LARGE, it -> {
                            it.proven = LARGE;
                            it.member(0, 1).revision = LARGE;
                        }),
                        "Resize 1-1 asks",
                        "Resize 2-1 asks",
                        "Resize 0-0 asks",
                        "Resize 1-0 asks",
                        "Resize 2-0 asks"),
                acts("a pause holds it", resize(SMALL, LARGE, it -> it.paused = true)),
                acts("a smaller limit is only noted at first", resize(LARGE, SMALL, it -> {}), "Resize 0-1"),
                acts("then maxmemory comes down", resize(LARGE, SMALL, noted(SMALL, false)), "ApplySettings 0-1"),
                acts(
                        "and only then is it asked for",
                        resize(
                                LARGE,
                                SMALL,
                                noted(SMALL, false)
                                        .andThen(it -> it.member(0, 1).maxBytes =
                                                Settings.NONE.maxmemory(SMALL.serverLimits()))),
                        "ApplySettings 0-1",
                        "Resize 0-1 asks"),
                stalls(
                        "never below the data",
                        Reason.MEMORY_TOO_SMALL,
                        resize(LARGE, SMALL, it -> it.member(0, 0).usedBytes = 900 << 20)),
                acts(
                        "maxmemory does not follow a limit that is not in force",
                        resize(
                                SMALL,
                                LARGE,
                                noted(LARGE, true).andThen(it -> it.member(0, 1).sizing = new Sizing.UnderWay()))),
                acts("it ends once the kubelet has done it", resize(SMALL, LARGE, noted(LARGE, true)), "EndChange 0-1"),
                acts(
                        "a deferred one falls back",
                        resize(
                                SMALL,
                                LARGE,
                                noted(LARGE, true)
                                        .andThen(it -> it.member(0, 1).sizing = new Sizing.Blocked("Deferred"))),
                        "Set needs-new-pod 0-1"),
                acts(
                        "and its new pod is the canary",
                        resize(SMALL, LARGE, it -> {
                            it.maxConcurrentShards = 1;
                            it.member(2, 1).notes.add(Annotation.NEEDS_NEW_POD.to("why"));
                        }),
                        "Restart 2-1"),
                acts(
                        "a primary that needs a new pod leaves the turn to that canary",
                        resize(SMALL, LARGE, it -> {
                            it.maxConcurrentShards = 1;
                            it.member(0, 0).notes.add(Annotation.NEEDS_NEW_POD.to("why"));
                            it.member(2, 1).notes.add(Annotation.NEEDS_NEW_POD.to("why"));
                        }),
                        "Restart 2-1"),
                acts(
                        "one of two members that cannot sync is the canary",
                        resize(
                                SMALL,
                                LARGE,
                                it -> IntStream.of(1, 2).forEach(shard -> {
                                    MemberSketch away = it.member(shard, 1);
                                    away.link = Replication.Link.SYNCING;
                                    away.unreadyFor = Duration.ZERO;
                                    away.pendingStart = Optional.of(new PendingStart(SMALL.id(), Optional.empty()));
                                })),
                        "Resize 1-1 asks"),
                acts(
                        "one that has become a new pod is no canary for others",
                        resize(SMALL, LARGE, it -> {
                            it.strategy = Rollout.Strategy.REPLACE;
                            it.member(0, 0).notes.add(Annotation.RESIZE.to(new PendingResize(LARGE.id(), true, 0)));
                        }),
                        "Restart 0-1"),
                acts("a pod that is stopping with no note has its place to find first", resize(SMALL, LARGE, it -> {
                    it.strategy = Rollout.Strategy.REPLACE;
                    it.proven = LARGE;
                    it.member(1, 1).terminating = true;
                })),
                acts(
                        "a revert lets one that was asked for end first",
                        resize(SMALL, SMALL, noted(LARGE, true)),
                        "EndChange 0-1"));
    }

    @ParameterizedTest
    @CsvSource(textBlock = """
     # MiB a second, maxmemory in MiB, backlog in MiB
     0, 0,
     1, 0, 22
     1, 110, 15
     1, 100,
     """)
    void aBacklogIsWidenedForTheWriteRateAsFarAsKeysLeaveRoom(long rate, long maxmemory, Long expected) {
        Member primary = Sketch.of(it -> {
                    it.member(0, 0).backlog = new Server.Backlog(10 << 20, rate << 20);
                    it.member(0, 0).maxBytes = maxmemory << 20;
                })
                .primaries()
                .findFirst()
                .orElseThrow();

        assertThat(Backlogs.forRestart(primary).values())
                .isEqualTo(expected == null ? Map.of() : Map.of("repl-backlog-size", String.valueOf(expected << 20)));
    }

    private static Consumer<Sketch> restart(Consumer<Sketch> more) {
        return it -> {
            it.inPlaceTo(Sketch.NEW);
            more.accept(it);
        };
    }

    private static Consumer<Sketch> full(Consumer<Sketch> more) {
        return it -> {
            it.allOn(SMALL);
            it.forEachMember(member -> {
                member.usedBytes = 500 << 20;
                member.maxBytes = Settings.NONE.maxmemory(SMALL.serverLimits());
            });
            it.inPlaceTo(Sketch.revision("valkey:9.1.0", Map.of("memory", "1Gi")));
            more.accept(it);
        };
    }

    private static Revision restartsOnResize(Revision sized) {
        Container server = new ContainerBuilder()
                .withName("server")
                .addNewResizePolicy("memory", "RestartContainer")
                .build();
        PodOptions pod = new PodOptions(false, null, List.of(server), List.of(), List.of(), Map.of(), null, "", 60);
        return new Revision(
                sized.image(),
                List.of(),
                sized.requests(),
                sized.limits(),
                Map.of(),
                false,
                sized.scheduling(),
                pod,
                "");
    }

    private static Consumer<Sketch> stopped(Consumer<MemberSketch> more) {
        return restart(it -> {
            it.member(0, 1).notes.add(Annotation.RESTART.to(new PendingRestart(Sketch.NEW.id(), 1)));
            it.member(0, 1).unreadyFor = Duration.ZERO;
            more.accept(it.member(0, 1));
        });
    }

    private static Consumer<Sketch> started(Consumer<MemberSketch> more) {
        return stopped(member -> {
            member.revision = Sketch.NEW;
            member.startedBy = 1;
            member.notes.add(Annotation.START.to(new ServerStart(1, Sketch.NEW.image())));
            more.accept(member);
        });
    }

    private static Consumer<Sketch> resize(Revision from, Revision to, Consumer<Sketch> more) {
        return it -> {
            it.allOn(from);
            it.forEachMember(member -> member.maxBytes = Settings.NONE.maxmemory(from.serverLimits()));
            it.inPlaceTo(to);
            more.accept(it);
        };
    }

    private static Consumer<Sketch> noted(Revision to, boolean asked) {
        return it -> it.member(0, 1)
                .notes
                .add(Annotation.RESIZE.to(
                        new PendingResize(to.id(), asked, Settings.NONE.maxmemory(to.serverLimits()))));
    }
}
