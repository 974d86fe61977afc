package dev.baton.controller.plan;

import static org.assertj.core.api.Assertions.assertThat;

import dev.baton.controller.model.desired.ScriptDelivery;
import dev.baton.controller.model.server.Server;
import dev.baton.controller.plan.action.Action;
import dev.baton.controller.plan.action.Wait;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;

class ScriptsTrialTest {
    private static final String CANARY = "10.96.0.1";

    @Test
    void aReplicaGoesFirst() {
        assertThat(plan(ScriptDelivery.NOBODY, it -> {}).actions())
                .map(Action::describe)
                .containsExactly("giving new pod scripts to c-valkey-0-1");
    }

    @Test
    void onlyTheCanaryIsPrompted() {
        assertThat(plan(CANARY, it -> {}).actions())
                .map(Action::describe)
                .containsExactly("delivering scripts to c-valkey-0-1");
    }

    @Test
    void theRestFollowOnceItIsReadyWithThem() {
        assertThat(plan(CANARY, it -> it.member(0, 1).scripts = "new").actions())
                .map(Action::describe)
                .containsExactly("giving new pod scripts to every pod");
    }

    @Test
    void aCanaryThatFailsIsNotReplacedByAnother() {
        Plan plan = plan(CANARY, it -> {
            it.member(0, 1).scripts = "new";
            it.member(0, 1).sidecarUnready = true;
        });

        assertThat(plan.actions()).noneMatch(Action.DeliverScripts.class::isInstance);
        assertThat(plan.waits())
                .map(Wait::message)
                .contains("c-valkey-0-1 has yet to pass its probe with the new pod scripts");
    }

    @Test
    void norDoesARestartOfEveryPodSpreadWhatFailed() {
        assertThat(plan(CANARY, it -> it.forEachMember(MemberSketch::starting)).actions())
                .noneMatch(Action.DeliverScripts.class::isInstance);
    }

    @Test
    void aCanaryOnALostNodeIsReplaced() {
        Plan plan = plan(CANARY, it -> {
            it.member(0, 1).silent(Server.Silence.NO_ANSWER);
            it.member(0, 1).nodeLost = true;
        });

        assertThat(plan.actions()).map(Action::describe).contains("giving new pod scripts to c-valkey-1-1");
    }

    @Test
    void theClusterIsNotReadyUntilEveryPodHasThem() {
        Plan plan = plan(ScriptDelivery.EVERYONE, it -> it.member(0, 1).scripts = "new");

        assertThat(plan.waits()).hasSize(5).noneMatch(wait -> wait.message().contains("0-1"));
    }

    private static Plan plan(String reach, Consumer<Sketch> change) {
        return new Planner().plan(Sketch.of(change.andThen(it -> it.scripts = new ScriptDelivery("new", reach))));
    }
}
