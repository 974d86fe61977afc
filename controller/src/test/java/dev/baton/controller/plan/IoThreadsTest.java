package dev.baton.controller.plan;

import static org.assertj.core.api.Assertions.assertThat;

import dev.baton.api.Scheduling;
import dev.baton.controller.model.desired.PodOptions;
import dev.baton.controller.model.desired.Revision;
import dev.baton.controller.model.desired.Settings;
import dev.baton.controller.plan.action.Action;
import dev.baton.controller.plan.action.Reason;
import dev.baton.controller.plan.action.Wait;
import dev.baton.controller.render.pod.ValkeyConf;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class IoThreadsTest {
    private static final Revision THREADED = new Revision(
            "valkey:9",
            List.of(),
            Map.of(),
            Map.of(),
            Map.of("io-threads", List.of("2")),
            false,
            Scheduling.DEFAULT,
            PodOptions.DEFAULT,
            "");

    @Test
    void theyAreStoppedBeforeSlotsMoveAndStartedAgain() {
        Plan plan = scaleIn(it -> {});

        assertThat(Sketch.actions(plan)).containsExactly("ApplySettings 0-0", "ApplySettings 1-0", "ApplySettings 2-0");
        assertThat(((Action.ApplySettings) plan.actions().getFirst()).settings().values())
                .containsEntry("io-threads", "1");
        assertThat(ValkeyConf.toApply(THREADED, Settings.NONE, List.of("io-threads")))
                .containsEntry("io-threads", "2");
    }

    @Test
    void aServerThatWouldCrashKeepsThemAndSendsItsSlotsKeyByKey() {
        Plan plan = scaleIn(it -> IntStream.range(0, 3).forEach(shard -> it.member(shard, 0).canStopThreads = false));

        assertThat(plan.actions())
                .singleElement()
                .isInstanceOfSatisfying(
                        Action.Migrate.class,
                        migrate -> assertThat(migrate.method()).isEqualTo(Action.Migrate.Method.KEY_BY_KEY));
    }

    @Test
    void noSlotMovesWhileTheyRunOnAServerWhoseOtherSettingsAreHeld() {
        Settings held = new Settings(Map.of("appendonly", "yes"));
        Plan plan = scaleIn(it -> {
            it.allOn(THREADED);
            it.persistent = true;
            it.configured(held);
            IntStream.range(0, 3).mapToObj(shard -> it.member(shard, 0)).forEach(primary -> {
                primary.usedBytes = 600 << 20;
                // An earlier reshard has stopped them once.
                primary.settings = primary.settings.aboutToTake(new Settings(Map.of("io-threads", "1")));
            });
        });

        assertThat(plan.actions()).noneMatch(Action.Migrate.class::isInstance);
        assertThat(plan.waits()).extracting(Wait::reason).contains(Reason.DISK_TOO_SMALL);
        assertThat(plan.waits()).anyMatch(wait -> wait.message().contains("has yet to get its settings"));
    }

    private static Plan scaleIn(Consumer<Sketch> more) {
        return new Planner().plan(Sketch.of(more.andThen(it -> {
            it.allOn(THREADED);
            it.shards = 2;
        })));
    }
}
