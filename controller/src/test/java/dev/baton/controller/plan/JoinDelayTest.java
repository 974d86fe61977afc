package dev.baton.controller.plan;

import static org.assertj.core.api.Assertions.assertThat;

import dev.baton.controller.model.member.PendingStart;
import dev.baton.controller.model.server.Server;
import dev.baton.controller.plan.action.Action.Meet;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** In each row, the server of 1-1 has just started blank and knows nobody. */
class JoinDelayTest {
    record Row(String name, Consumer<Sketch> given) {
        @Override
        public String toString() {
            return name;
        }
    }

    @ParameterizedTest
    @MethodSource
    void waits(Row row) {
        Plan plan = plan(row);

        assertThat(plan.actions()).noneMatch(Meet.class::isInstance);
        assertThat(plan.waits())
                .anySatisfy(wait -> assertThat(wait.message())
                        .contains("c-valkey-1-1 joins once the former server of c-valkey-0-1"));
    }

    static List<Row> waits() {
        return List.of(
                new Row("a restarted member's server has ended, and its pod is still there", JoinDelayTest::stopping),
                new Row("its server is about to end", it -> {
                    restarting(it);
                    it.member(0, 1).terminating = true;
                }),
                new Row("it is back, and its old id is still listed", it -> {
                    restarting(it);
                    it.replaced(it.member(0, 1));
                }),
                new Row("a retired member's pod is about to be deleted", it -> it.member(0, 1).retired = true),
                new Row("a retired member is still listed", it -> {
                    it.member(0, 1).retired = true;
                    it.member(0, 1).podGone();
                }));
    }

    @ParameterizedTest
    @MethodSource
    void joins(Row row) {
        assertThat(meetings(plan(row))).contains("c-valkey-1-1 calls c-valkey-2-0", "c-valkey-2-1 calls c-valkey-1-1");
    }

    static List<Row> joins() {
        return List.of(
                new Row("nobody is away", it -> {}),
                new Row("a restarted member is back under its id", JoinDelayTest::restarting),
                new Row(
                        "a member is away through a fault",
                        it -> it.member(0, 1).silent(Server.Silence.NO_ANSWER)),
                new Row("it has waited long enough", it -> {
                    stopping(it);
                    it.member(1, 1).justStarted = false;
                }),
                new Row("its primary's node is being emptied", it -> {
                    stopping(it);
                    it.member(1, 0).nodeLeaving = true;
                }),
                new Row("its own shard has no primary", it -> {
                    stopping(it);
                    it.member(1, 0).podGone();
                }));
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void itCallsEachPrimaryOnceAndIsCalledByNone(boolean hasHeardOfThem) {
        Plan plan = plan(new Row("nobody is away", it -> it.member(1, 1).knowsTheOthersAnyway = hasHeardOfThem));

        assertThat(meetings(plan))
                .filteredOn(meeting -> meeting.matches(".*c-valkey-\\d-0.*"))
                .containsExactlyInAnyOrder(
                        "c-valkey-1-1 calls c-valkey-0-0",
                        "c-valkey-1-1 calls c-valkey-1-0",
                        "c-valkey-1-1 calls c-valkey-2-0");
    }

    @Test
    void aStoppingPrimaryLeavesItToGossip() {
        Plan plan = plan(new Row("others know it", it -> it.member(1, 0).terminating = true));

        assertThat(meetings(plan)).isNotEmpty().noneMatch(meeting -> meeting.contains("c-valkey-1-0"));
    }

    @Test
    void aStoppingPrimaryCallsItIfNoServerThatStaysCanTellOfIt() {
        Plan plan = plan(new Row("the rest are stopping too", it -> {
            it.member(1, 0).terminating = true;
            for (int shard : List.of(0, 2)) {
                it.member(shard, 0).terminating = true;
                it.member(shard, 1).terminating = true;
            }
        }));

        assertThat(meetings(plan)).containsExactly("c-valkey-1-0 calls c-valkey-1-1");
    }

    @ParameterizedTest
    @CsvSource({"starting, false", "unmet, false", "met, true", "slow, true"})
    void anotherShardsNewPodJoinsBeforeTheNextOneGoes(String newPod, boolean goes) {
        List<String> actions = Sketch.actionsFor(it -> {
            it.handedOver(Duration.ofMinutes(1));
            MemberSketch newcomer = it.member(1, 1);
            newcomer.blank();
            newcomer.pendingStart = Optional.of(new PendingStart(Sketch.NEW.id(), Optional.of("former-uid")));
            newcomer.justStarted = !newPod.equals("slow");
            newcomer.unmet = !newPod.equals("met");
            if (newPod.equals("starting")) {
                newcomer.starting();
            }
        });

        assertThat(actions.contains("Restart 0-0")).isEqualTo(goes);
    }

    @Test
    void theMemberOfANewShardWaitsToo() {
        Plan plan = plan(new Row("scaled out", it -> {
            stopping(it);
            it.shards = 4;
            it.member(3, 0).blank();
            it.member(3, 0).unmet = true;
            it.member(3, 0).justStarted = true;
        }));

        assertThat(plan.actions()).noneMatch(Meet.class::isInstance);
        assertThat(plan.waits()).anySatisfy(wait -> assertThat(wait.message()).contains("c-valkey-3-0 joins once"));
    }

    private static List<String> meetings(Plan plan) {
        return plan.actions().stream()
                .filter(Meet.class::isInstance)
                .map(Meet.class::cast)
                .map(meet -> meet.member() + " calls " + meet.other())
                .toList();
    }

    private static void restarting(Sketch sketch) {
        sketch.member(0, 1).pendingStart = Optional.of(new PendingStart(Sketch.OLD.id(), Optional.of("former-uid")));
    }

    private static void stopping(Sketch sketch) {
        restarting(sketch);
        sketch.member(0, 1).terminating = true;
        sketch.member(0, 1).silent(Server.Silence.NOT_LISTENING);
    }

    private static Plan plan(Row row) {
        return new Planner().plan(Sketch.of(it -> {
            it.member(1, 1).blank();
            it.member(1, 1).unmet = true;
            it.member(1, 1).justStarted = true;
            row.given().accept(it);
        }));
    }
}
