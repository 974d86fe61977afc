package dev.baton.controller.plan;

import static org.assertj.core.api.Assertions.assertThat;

import dev.baton.controller.model.Snapshot;
import dev.baton.controller.model.member.Annotation;
import dev.baton.controller.model.member.Appointment;
import dev.baton.controller.model.member.HandOverRecord;
import dev.baton.controller.model.member.Member;
import dev.baton.controller.model.member.MemberPod;
import dev.baton.controller.model.member.PendingResize;
import dev.baton.controller.model.member.RoleLabel;
import dev.baton.controller.model.member.StartSignal;
import dev.baton.controller.model.server.HeldServer;
import dev.baton.controller.model.server.Replication;
import dev.baton.controller.model.server.Server;
import dev.baton.controller.model.server.Slots;
import dev.baton.controller.model.server.Standalone;
import dev.baton.controller.model.server.Transfers;
import dev.baton.controller.model.topology.Appointments;
import dev.baton.controller.model.topology.Ownership;
import dev.baton.controller.model.topology.Shard;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Who gets which role in mode Replication. 0-0 is the appointed primary, and 0-1 and 0-2 follow it. */
class AppointmentsTest {
    private static final Set<String> ROLES =
            Set.of("Promote", "AssignSlots", "Release", "Replicate", "LiftFence", "LetGo", "RecordLoss");

    record Row(String name, Consumer<Given> given, List<String> actions) {
        Row(String name, Consumer<Given> given, String... actions) {
            this(name, given, List.of(actions));
        }

        @Override
        public String toString() {
            return name;
        }
    }

    static List<Row> roles() {
        return List.of(
                new Row("a healthy cluster", it -> {}),
                new Row(
                        "a primary that has restarted empty",
                        it -> it.restart(HeldServer.Extent.NONE, 0),
                        "Promote 0-1 TAKEOVER"),
                new Row(
                        "the replica that is further on",
                        it -> {
                            it.restart(HeldServer.Extent.NONE, 0);
                            it.member(2).offset = 101L;
                        },
                        "Promote 0-2 TAKEOVER"),
                new Row(
                        "a primary that saved more than its replicas have",
                        it -> {
                            it.restart(HeldServer.Extent.COMPLETE, 200);
                            it.unheard = 5;
                        },
                        "Release 0-0"),
                new Row(
                        "also once a promotion has been interrupted",
                        it -> {
                            it.restart(HeldServer.Extent.APPENDED, 200);
                            it.member(0).lastExit = Optional.of(new MemberPod.Exit(Sketch.NOW, "was killed"));
                            it.member(1).follows = Optional.empty();
                            it.unheard = 5;
                        },
                        "Release 0-0"),
                new Row(
                        "but not while its pod cannot start",
                        it -> {
                            it.sketch.persistent = true;
                            it.member(0).stuck("its node is gone");
                            it.member(1).follows = Optional.empty();
                            it.member(2).link = Replication.Link.DOWN;
                            it.unheard = 30;
                        },
                        "Promote 0-1 TAKEOVER"),
                new Row("a copy that is further on in a history that nobody has recorded", it -> {
                    it.restart(HeldServer.Extent.NONE, 0);
                    it.member(2).history = "of an interrupted promotion";
                    it.member(2).linkedSinceStart = false;
                    it.member(2).offset = 101L;
                    it.unheard = 5;
                }),
                new Row(
                        "a primary that has restarted and still loads",
                        it -> {
                            it.restart(HeldServer.Extent.PARTIAL, 50);
                            it.member(0).silent(Server.Silence.LOADING);
                        },
                        "Promote 0-1 TAKEOVER"),
                new Row(
                        "a former primary that follows, and may still be paused",
                        it -> it.member(1)
                                .notes
                                .add(Annotation.APPOINTED.to(new Appointment(0, "run", "old", false, true))),
                        "LetGo 0-1"),
                new Row(
                        "a primary that only the operator cannot reach",
                        it -> it.member(0).silent(Server.Silence.NO_ANSWER)),
                new Row("a frozen primary on a healthy node", it -> {
                    it.member(0).silent(Server.Silence.NO_ANSWER);
                    it.unheard = 60;
                }),
                new Row(
                        "a primary that is cut off and must have fenced itself",
                        it -> it.cutOff(25),
                        "Promote 0-1 TAKEOVER"),
                new Row(
                        "a primary that is cut off, and whose first replica gave it a new history",
                        it -> {
                            it.cutOff(25);
                            it.firstHistory = "earlier";
                        },
                        "Promote 0-1 TAKEOVER"),
                new Row("a primary that is cut off and may not have yet", it -> it.cutOff(15)),
                new Row("a primary that is cut off, and whose replicas were not in sync", it -> {
                    it.cutOff(60);
                    it.inSync = false;
                }),
                new Row("a primary that is cut off and has no fence", it -> {
                    it.cutOff(60);
                    it.fences = false;
                }),
                new Row("a primary that is cut off, perhaps together with a replica", it -> {
                    it.cutOff(60);
                    it.member(2).silent(Server.Silence.NO_ANSWER);
                }),
                new Row("a primary that is back behind its fence", it -> it.fenced = true, "LiftFence 0-0"),
                new Row(
                        "a server that takes itself for a primary with no appointment",
                        it -> it.member(2).follows = Optional.empty(),
                        "Replicate 0-2"));
    }

    @ParameterizedTest
    @MethodSource
    void roles(Row row) {
        Given given = new Given();
        row.given().accept(given);

        assertThat(Sketch.actions(new Planner().plan(given.build())))
                .filteredOn(action -> ROLES.contains(action.split(" ", 2)[0]))
                .isEqualTo(row.actions());
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void clientsCountAsMovedOnlyOnceEveryPodIsSeenToBeOutOfTheirService(boolean hasService) {
        Given given = new Given();
        given.serves = false;
        List.of(given.member(1), given.member(2)).forEach(it -> it.listed = false);
        given.member(1).hasService = hasService;

        assertThat(new Planner()
                        .plan(given.build()).actions().stream()
                                .anyMatch(it -> it.describe().contains("clients are led to")))
                .isEqualTo(hasService);
    }

    @Test
    void anEmptyHeirIsAppointedAfterALossAlthoughOnlyAnAppointmentTellsOfTheLastPrimary() {
        Given given = new Given();
        given.member(0).podGone();
        given.member(1).keys = 0;
        given.member(1).linkedSinceStart = false;
        Shard seen = given.build().shard(0);
        Shard unrecorded = Ownership.shards(1, seen.all(), Map.of()).getFirst();

        assertThat(Appointments.next(unrecorded, seen.all().get(1), "run", "history", List.of())
                        .afterLoss())
                .isTrue();
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aFormerPrimaryGetsAMaxmemoryBelowItsDataOnlyOnceItFollows(boolean follows) {
        Given given = new Given();
        MemberSketch former = given.member(1);
        former.notes.add(Annotation.APPOINTED.to(new Appointment(0, "run", "old", false, true)));
        former.notes.add(Annotation.RESIZE.to(new PendingResize(Sketch.SMALLER.id(), false, 1)));
        former.follows = former.follows.filter(any -> follows);
        given.member(0).usedBytes = 1;

        assertThat(Sketch.actions(new Planner().plan(given.build())).contains("ApplySettings 0-1"))
                .isEqualTo(follows);
    }

    @ParameterizedTest
    @CsvSource({"true, false, true", "false, false, false", "false, true, true"})
    void aPrimaryThatCanWaitHandsOverOnlyToAServerThatItCanThenFollow(
            boolean acceptsReplicas, boolean stopping, boolean handsOver) {
        Given given = new Given();
        given.member(0).nodeLeaving = true;
        given.member(0).terminating = stopping;
        given.member(1).acceptsReplicas = acceptsReplicas;
        given.member(2).acceptsReplicas = false;

        assertThat(Sketch.actions(new Planner().plan(given.build())).contains("HandOver 0-0"))
                .isEqualTo(handsOver);
    }

    @ParameterizedTest
    @CsvSource({"true, false", "false, true", "false, false"})
    void whatWasWrittenAfterALossIsOverwrittenOnlyByAPrimaryThatHasHadIt(boolean hasFollowed, boolean handedOver) {
        Given given = new Given();
        given.term = 3;
        MemberSketch former = given.member(1);
        former.notes.add(Annotation.APPOINTED.to(new Appointment(2, "run", "anew", true, true)));
        former.history = "anew";
        former.follows = Optional.of("nobody");
        former.link = Replication.Link.DOWN;
        former.handOver = Optional.of(new HandOverRecord(2, Sketch.NOW, 1, Optional.empty(), Optional.empty()))
                .filter(any -> handedOver);
        if (hasFollowed) {
            given.member(0).notes.add(Annotation.FOLLOWED.to(2L));
        }

        assertThat(Sketch.actions(new Planner().plan(given.build())).contains("Replicate 0-1"))
                .isEqualTo(hasFollowed || handedOver);
    }

    @Test
    void aFenceThatCannotBeLiftedYetIsWaitedFor() {
        Given given = new Given();
        given.fenced = true;
        given.member(0).nodeLost = true;

        Plan plan = new Planner().plan(given.build());

        assertThat(Sketch.actions(plan)).doesNotContain("LiftFence 0-0");
        assertThat(plan.waits()).anyMatch(wait -> wait.message().contains("stays fenced"));
    }

    @Test
    void aFormerPrimaryIsNotStoppedInPlaceBeforeItFollows() {
        Given given = new Given();
        given.sketch.inPlaceTo(Sketch.NEW);
        given.sketch.proven = Sketch.NEW;
        given.member(1).notes.add(Annotation.APPOINTED.to(new Appointment(0, "run", "old", false, true)));
        List.of(given.member(0), given.member(2)).forEach(it -> it.revision = Sketch.NEW);
        assertThat(Sketch.actions(new Planner().plan(given.build()))).contains("StopServer 0-1");

        given.member(1).follows = Optional.empty();
        assertThat(Sketch.actions(new Planner().plan(given.build())))
                .contains("Replicate 0-1")
                .doesNotContain("StopServer 0-1");
    }

    static final class Given {
        private final Sketch sketch = new Sketch(1, 2);
        private HeldServer.Extent files = HeldServer.Extent.NONE;
        private String appointedRun = "run-c-valkey-0-0";
        long term = 1;
        long unheard;
        String firstHistory = member(0).history;
        boolean fences = true;
        boolean fenced;
        boolean inSync = true;
        boolean serves = true;

        Given() {
            sketch.forEachMember(member -> member.offset = 100L);
        }

        MemberSketch member(int index) {
            return sketch.member(0, index);
        }

        void restart(HeldServer.Extent extent, long offset) {
            files = extent;
            member(0).startSignal = Optional.of(StartSignal.REPORT);
            appointedRun = "an-earlier-run";
            member(0).follows = Optional.of("nobody");
            member(0).linkedSinceStart = false;
            member(0).offset = offset;
            member(0).keys = offset == 0 ? 0 : member(0).keys;
            sketch.forEachMember(member -> member.link = Replication.Link.DOWN);
        }

        void cutOff(long seconds) {
            member(0).silent(Server.Silence.NO_ANSWER);
            member(0).nodeLost = true;
            unheard = seconds;
        }

        Snapshot build() {
            member(0)
                    .notes
                    .add(Annotation.APPOINTED.to(new Appointment(term, appointedRun, firstHistory, false, fences)));
            member(0).notes.add(Annotation.ROLE.to(RoleLabel.PRIMARY));
            if (inSync) {
                List.of(member(1), member(2)).forEach(it -> it.notes.add(Annotation.ROLE.to(RoleLabel.REPLICA)));
            }
            if (serves) {
                member(0).notes.add(Annotation.SERVES_SINCE.to(Sketch.NOW.minusSeconds(60)));
            }
            var seen = new Shard.LastSeen(
                    Slots.ALL, Optional.of(appointedRun), Optional.of(new Shard.Term(term, member(0).history)));
            List<Member> answers = sketch.members().stream()
                    .map(member -> member.isUp() ? member.with(standalone(member.answer())) : member)
                    .toList();
            return sketch.build(Ownership.shards(1, Appointments.asOneShard(answers, seen, 6380), Map.of(0, seen)));
        }

        private Server.Up standalone(Server.Up up) {
            Replication own = up.replication();
            var facts = new Standalone(
                    up.self().follows().map(id -> id.equals("nobody") ? "127.0.0.1 1" : "10.0.0.0 6380"),
                    up.isReplica() ? unheard : 0,
                    new HeldServer("", files, own.history(), own.offset(), up.self()),
                    fenced && !up.isReplica(),
                    Optional.empty());
            return new Server.Up(
                    up.self(),
                    Map.of(),
                    new Replication(
                            own.history(),
                            own.offset(),
                            own.link(),
                            own.linkedSinceStart(),
                            own.gap(),
                            Optional.of(facts)),
                    up.vitals(),
                    up.access(),
                    up.usage(),
                    Transfers.NONE);
        }
    }
}
