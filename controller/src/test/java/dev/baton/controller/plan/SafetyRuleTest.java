package dev.baton.controller.plan;

import static org.assertj.core.api.Assertions.assertThat;

import dev.baton.controller.model.Snapshot;
import dev.baton.controller.model.member.Annotation;
import dev.baton.controller.model.member.Appointment;
import dev.baton.controller.model.server.HeldServer;
import dev.baton.controller.model.server.Replication;
import dev.baton.controller.model.server.Server;
import dev.baton.controller.plan.action.Action;
import dev.baton.controller.plan.rules.SafetyRule;
import java.time.Duration;
import java.util.EnumSet;
import java.util.Optional;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** For each rule, a situation in which it alone holds an action back, and what status then says. */
class SafetyRuleTest {
    private record Row(String action, String message, Consumer<Sketch> given) {}

    @ParameterizedTest
    @EnumSource
    void holdsBackAnActionAndSaysWhy(SafetyRule rule) {
        Row row = rowFor(rule);
        Snapshot snapshot = Sketch.of(row.given());

        Plan with = new Planner().plan(snapshot);
        Plan without = new Planner(EnumSet.complementOf(EnumSet.of(rule))).plan(snapshot);

        assertThat(Sketch.actions(without)).contains(row.action());
        assertThat(Sketch.actions(with)).doesNotContain(row.action());
        assertThat(with.waits()).anySatisfy(wait -> assertThat(wait.message()).contains(row.message()));
    }

    @Test
    void noPrimaryHandsOverWhileAnyServerLoads() {
        Plan plan = new Planner().plan(Sketch.of(it -> {
            it.lastPrimaryToRoll();
            it.member(1, 1).silent(Server.Silence.LOADING);
        }));

        assertThat(plan.actions()).noneMatch(Action.HandOver.class::isInstance);
        assertThat(plan.waits())
                .anySatisfy(
                        wait -> assertThat(wait.message()).contains("waits until c-valkey-1-1 has loaded its data"));
    }

    @Test
    void noPrimaryHandsOverUntilAServerThatHasJustStartedHearsTheSuccessor() {
        Plan plan = new Planner().plan(Sketch.of(it -> {
            it.lastPrimaryToRoll();
            it.member(0, 1).cutOffTheBus = true;
            it.member(1, 1).link = Replication.Link.DOWN;
            it.member(1, 1).linkedSinceStart = false;
        }));

        assertThat(plan.actions()).noneMatch(Action.HandOver.class::isInstance);
        assertThat(plan.waits())
                .anySatisfy(wait -> assertThat(wait.message())
                        .contains("c-valkey-1-1, which has just started, hears c-valkey-0-1"));
    }

    @Test
    void aHeldEpochNamesAServerThatDoesNotHearThePrimary() {
        Snapshot snapshot = Sketch.of(it -> {
            it.member(0, 1).seenAsPrimaryAtEpoch = 9;
            it.member(0, 0).cutOffTheBus = true;
        });

        assertThat(new Planner().plan(snapshot).waits())
                .anySatisfy(wait -> assertThat(wait.message()).contains("c-valkey-0-1 does not hear c-valkey-0-0"));
    }

    @Test
    void slotsDoNotMoveToAServerThatAnswersClusterDown() {
        Plan plan = new Planner().plan(Sketch.of(it -> {
            it.scaledOut();
            it.member(3, 0).takesRequests = false;
        }));

        assertThat(plan.actions()).noneMatch(Action.Migrate.class::isInstance);
        assertThat(plan.waits())
                .anySatisfy(wait -> assertThat(wait.message()).contains("(c-valkey-3-0: it answers CLUSTERDOWN)"));
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aReplicaThatAnswersClusterDownSucceedsOnlyAPrimaryThatDoesToo(boolean primaryRefuses) {
        Plan plan = new Planner().plan(Sketch.of(it -> {
            it.lastPrimaryToRoll();
            it.member(0, 0).takesRequests = !primaryRefuses;
            it.member(0, 1).takesRequests = false;
        }));

        assertThat(Sketch.actions(plan).contains("HandOver 0-0")).isEqualTo(primaryRefuses);
    }

    @Test
    void aReplicaThatAnswersClusterDownIsPassedOver() {
        Sketch sketch = new Sketch(3, 2);
        sketch.member(0, 0).nodeLeaving = true;
        sketch.member(0, 1).takesRequests = false;

        assertThat(new Planner().plan(sketch.build()).actions())
                .filteredOn(Action.HandOver.class::isInstance)
                .extracting(action -> ((Action.HandOver) action).replica().toString())
                .containsExactly("c-valkey-0-2");
    }

    private static Row rowFor(SafetyRule rule) {
        return switch (rule) {
            case PRIMARY_HANDS_OVER_FIRST ->
                new Row("Restart 0-0", "stays until it has handed over", it -> {
                    it.lastPrimaryToRoll();
                    it.member(0, 1).listed = false;
                });
            case SERVICE_MOVES_FIRST ->
                new Row("Replicate 0-1", "until the Service leads to the new one", it -> {
                    it.member(0, 1).follows = Optional.of("nobody");

                    it.member(0, 1)
                            .notes
                            .add(Annotation.APPOINTED.to(new Appointment(1, "run", "history", false, true)));
                });
            case KEEP_THE_LAST_COPY ->
                new Row("DeletePod 0-2", "stays while the shard has no steady primary", it -> {
                    it.member(0, 2).blank();
                    it.member(0, 2).retired = true;
                    it.member(0, 0).silent(Server.Silence.NO_ANSWER);
                });
            case ONE_MEMBER_AT_A_TIME ->
                new Row("Restart 0-0", "waits for c-valkey-0-2 (full sync in progress)", it -> {
                    it.handedOver(Duration.ofSeconds(5));
                    it.member(0, 2).follow(it.member(0, 1));
                    it.member(0, 2).revision = Sketch.NEW;
                    it.member(0, 2).link = Replication.Link.SYNCING;
                    it.replicas = 2;
                });
            case NOTHING_MOVES_DURING_A_BACKUP ->
                new Row(
                        "Restart 0-1",
                        "until backup b0 has ended",
                        BackupTest.with(BackupTest.TAKEN).andThen(it -> it.target = Sketch.NEW));
            case CANARY_FIRST ->
                new Row("Restart 1-1", "waits for the canary c-valkey-0-1", it -> {
                    it.target = Sketch.NEW;
                    it.member(0, 1).restartedOnto(Sketch.NEW);
                });
            case ONE_PLACEMENT_AT_A_TIME ->
                new Row("Restart 1-1", "until the new pod of c-valkey-0-1 has a place", it -> {
                    it.target = Sketch.LARGER;
                    it.proven = Sketch.LARGER;
                });
            case CLIENTS_LEAVE_FIRST ->
                new Row("Restart 0-0", "redirects the clients", it -> it.handedOver(Duration.ofSeconds(1)));
            case SUCCESSOR_IS_SYNCED ->
                new Row("HandOver 0-0", "waits for replica c-valkey-0-1 (catching up)", it -> {
                    it.lastPrimaryToRoll();
                    it.member(0, 1).keys--;
                });
            case SUCCESSOR_IS_KNOWN ->
                new Row("HandOver 0-0", "most primaries do not list it", it -> {
                    it.lastPrimaryToRoll();
                    it.member(0, 1).roleKnown = false;
                });
            case SUCCESSOR_IS_REACHABLE ->
                new Row("HandOver 0-0", "(its Service does not list it yet)", it -> {
                    it.lastPrimaryToRoll();
                    it.member(0, 1).listed = false;
                });
            case ONE_HAND_OVER_AT_A_TIME ->
                new Row("HandOver 1-0", "waits for its turn", it -> it.rolledReplicasOf(0, 1, 2));
            case SLOTS_MOVE_BETWEEN_WHOLE_SHARDS ->
                new Row("Migrate 0-0", "c-valkey-3-1: full sync in progress", it -> {
                    it.scaledOut();
                    it.member(3, 1).link = Replication.Link.SYNCING;
                });
            case NO_ROLL_WHILE_SLOTS_MOVE ->
                new Row("Restart 0-1", "until its slots have moved", it -> {
                    it.scaledOut();
                    it.rolledReplicasOf();
                });
            case BEST_COPY_INHERITS ->
                new Row("Promote 0-1 FORCE", "does not answer but may still run", it -> {
                    it.member(0, 0).silent(Server.Silence.NO_ANSWER);
                    it.member(0, 1).link = Replication.Link.DOWN;
                });
            case NO_SECOND_BOOTSTRAP ->
                new Row("AssignSlots 0-0", "which may hold data", it -> {
                    it.persistent = true;
                    it.member(0, 0).blank();
                    it.member(0, 1).blank();
                    it.member(1, 0).starting();
                    it.member(1, 1).starting();
                });
            case REPLICAS_BEFORE_RESTARTED_PRIMARY ->
                new Row("Release 0-0", "c-valkey-0-1 does not answer but may still run", it -> {
                    it.member(0, 0).held(HeldServer.Extent.NONE, 0);
                    it.member(0, 1).silent(Server.Silence.NO_ANSWER);
                });
            case NEVER_OVERWRITE_THE_BEST_COPY ->
                new Row("Replicate 0-1", "holds keys that primary c-valkey-0-0 may lack", it -> {
                    it.member(0, 0).startedEmpty = true;
                    it.member(0, 0).history = "since the restart";
                    it.member(0, 1).follow(it.member(1, 0));
                });
            case EPOCH_RISES_ONLY_AT_REST ->
                new Row("RaiseEpoch 0-0", "mended once all is at rest (c-valkey-1-1 is away", it -> {
                    it.member(0, 1).seenAsPrimaryAtEpoch = 9;
                    it.member(1, 1).silent(Server.Silence.NO_ANSWER);
                });
            case FORGET_ONLY_THE_DEAD ->
                new Row("Forget node-0-1", "is kept until it is known to be gone", it -> {
                    it.member(0, 1).starting();
                    it.member(0, 1).roleKnown = false;
                });
        };
    }
}
