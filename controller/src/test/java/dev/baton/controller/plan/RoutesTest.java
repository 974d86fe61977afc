package dev.baton.controller.plan;

import static org.assertj.core.api.Assertions.assertThat;

import dev.baton.controller.model.member.PendingStart;
import dev.baton.controller.model.server.Replication;
import dev.baton.controller.model.server.Server;
import dev.baton.controller.plan.action.Action;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** When a member's Service leads to its pod. 1-0 is a primary, and 1-1 its replica. */
class RoutesTest {
    record Row(String name, Consumer<Sketch> given, String changes) {
        @Override
        public String toString() {
            return name;
        }
    }

    @ParameterizedTest
    @MethodSource
    void routes(Row row) {
        assertThat(plan(row.given()).stream()
                        .filter(action -> action instanceof Action.Route || action instanceof Action.Withdraw)
                        .map(action -> action.getClass().getSimpleName() + " " + ((Action.OnMember) action).member()))
                .containsExactlyElementsOf(row.changes().lines().toList());
    }

    static List<Row> routes() {
        return List.of(
                new Row("a healthy cluster", it -> {}, ""),
                new Row("a blank server that knows nobody", it -> blank(it).unmet = true, ""),
                new Row("a blank server that knows its shard's primary", RoutesTest::blank, "Route c-valkey-1-1"),
                new Row(
                        "a blank server whose primary's start script waits for it",
                        it -> {
                            blank(it).unmet = true;
                            it.member(1, 0).silent(Server.Silence.NOT_LISTENING);
                        },
                        "Route c-valkey-1-1"),
                new Row("a pod that is starting", it -> blank(it).starting(), ""),
                new Row(
                        "a primary that has lost its label",
                        it -> it.member(1, 0).routed = false,
                        "Route c-valkey-1-0"),
                new Row("a stopping replica", RoutesTest::stopping, "Withdraw c-valkey-1-1"),
                new Row("a stopping replica that is withdrawn", it -> stopping(it).routed = false, ""),
                new Row("a stopping primary", it -> it.member(1, 0).terminating = true, ""),
                new Row("a stopping server that is silent", it -> stopping(it).silent(Server.Silence.NO_ANSWER), ""),
                new Row(
                        "a stopping replica that has lost its primary",
                        it -> stopping(it).link = Replication.Link.DOWN,
                        ""),
                new Row(
                        "a withdrawn replica that then loses its primary",
                        it -> {
                            stopping(it).routed = false;
                            it.member(1, 1).link = Replication.Link.DOWN;
                        },
                        "Route c-valkey-1-1"),
                new Row(
                        "a withdrawn server that is now the primary",
                        it -> {
                            it.member(1, 0).terminating = true;
                            it.member(1, 0).routed = false;
                        },
                        "Route c-valkey-1-0"),
                new Row("a replica whose stop script still redirects", it -> stopping(it).dismissed = false, ""),
                new Row(
                        "a replica that the roll has evicted, whose clients have left",
                        it -> {
                            stopping(it).dismissed = false;
                            it.member(1, 1).pendingStart = Optional.of(
                                    new PendingStart(it.member(1, 1).revision.id(), Optional.of("uid")));
                        },
                        "Withdraw c-valkey-1-1"),
                new Row("a replica with priority 0 that stays", it -> stopping(it).terminating = false, ""),
                new Row("a stopping server that is blank", it -> stopping(it).blank(), "Withdraw c-valkey-1-1"));
    }

    @Test
    void aServerIsRoutedBeforeItBecomesAReplica() {
        assertThat(plan(RoutesTest::blank))
                .<Class<?>>map(Object::getClass)
                .containsSubsequence(Action.Route.class, Action.Replicate.class);
    }

    private static List<Action> plan(Consumer<Sketch> given) {
        Sketch sketch = new Sketch();
        given.accept(sketch);
        return new Planner().plan(sketch.build()).actions();
    }

    private static MemberSketch blank(Sketch sketch) {
        MemberSketch member = sketch.member(1, 1);
        member.blank();
        member.routed = false;
        member.listed = false;
        return member;
    }

    private static MemberSketch stopping(Sketch sketch) {
        sketch.member(1, 1).terminating = true;
        sketch.member(1, 1).dismissed = true;
        return sketch.member(1, 1);
    }
}
