package dev.baton.controller.plan;

import static dev.baton.controller.plan.Outcomes.acts;
import static dev.baton.controller.plan.Outcomes.stalls;
import static org.assertj.core.api.Assertions.assertThat;

import dev.baton.controller.model.desired.Settings;
import dev.baton.controller.model.member.Annotation;
import dev.baton.controller.model.member.MemberPod;
import dev.baton.controller.model.member.MemberVolume;
import dev.baton.controller.model.member.VolumeOrder;
import dev.baton.controller.plan.action.Action;
import dev.baton.controller.plan.action.Reason;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

class StorageTest {
    static Stream<Outcomes> outcomes() {
        return Stream.of(
                acts("volumes that are as ordered stay", ordered("1Gi")),
                acts(
                        "and so does one that was enlarged by hand",
                        ordered("512Mi")
                                .andThen(it -> it.forEachMember(member -> member.notes.add(
                                        Annotation.ORDERED.to(new VolumeOrder(1 << 29, Optional.empty())))))),
                acts(
                        "for a smaller size each shard gains a member",
                        ordered("512Mi"),
                        "AddMember 0-2",
                        "AddMember 1-2",
                        "AddMember 2-2"),
                stalls("unless the data would not fit", Reason.DISK_TOO_SMALL, ordered("128Mi")),
                acts("a paused roll replaces none", ordered("512Mi").andThen(it -> it.paused = true)));
    }

    @ParameterizedTest
    @MethodSource
    void outcomes(Outcomes row) {
        row.check();
    }

    @ParameterizedTest
    @CsvSource({
        "a, a, a, true, false",
        "a, a, b, true, true",
        "a, a, , true, false",
        ", standard, standard, true, false",
        ", standard, b, true, true",
        "b, a, b, true, false",
        "gp3, gp3, , false, true",
        ", standard, , false, false"
    })
    void onlyAnotherClassRulesAVolumeOut(String ordered, String real, String wanted, boolean bound, boolean ruledOut) {
        assertThat(new VolumeOrder(1, Optional.ofNullable(ordered))
                        .rulesOut(
                                new VolumeOrder(1, Optional.ofNullable(wanted)),
                                new MemberVolume(bound, false, false, 1, 1, real)))
                .isEqualTo(ruledOut);
    }

    @Test
    void aPodThatLacksANodeIsStuckOnlyOnceNoAutoscalerCanBeExpected() {
        MemberPod pod = Sketch.of(it -> {
                    it.member(0, 1).stuck("Insufficient cpu");
                    it.member(0, 1).stage = MemberPod.Stage.UNSCHEDULED;
                })
                .shard(0)
                .all()
                .getLast()
                .pod()
                .orElseThrow();

        assertThat(pod.mayGetNode(Sketch.NOW.plusSeconds(290))).isTrue();
        assertThat(pod.mayGetNode(Sketch.NOW.plusSeconds(310))).isFalse();
    }

    @ParameterizedTest
    @CsvSource({"true, 9.0.3", "false, 9.1.0"})
    void withPersistenceRemovedALostPodMountsItsVolumeOnTheRevisionThatIsDue(boolean othersRun, String version) {
        Plan plan = new Planner().plan(Sketch.of(withPersistenceRemoved().andThen(it -> {
            it.member(0, 1).podGone();
            if (!othersRun) {
                it.forEachMember(MemberSketch::podGone);
            }
        })));

        assertThat(plan.actions())
                .filteredOn(Action.CreatePod.class::isInstance)
                .extracting(action -> ((Action.CreatePod) action).revision())
                .containsOnly(Sketch.withImage("valkey:" + version).withVolume().id());
    }

    @ParameterizedTest
    @CsvSource({"typo, true", "9.1.0, false"})
    void withPersistenceRemovedAStuckPodIsReplacedOnlyByABetterOne(String version, boolean replaced) {
        List<String> actions = Sketch.actionsFor(withPersistenceRemoved().andThen(it -> {
            it.withoutReplicas();
            it.forEachMember(member -> {
                member.revision = Sketch.withImage("valkey:" + version).withVolume();
                member.stuck("ImagePullBackOff");
            });
        }));

        assertThat(actions.contains("Restart 0-0")).isEqualTo(replaced);
    }

    @ParameterizedTest
    @CsvSource({"typo, true", "9.0.3, false"})
    void andSoIsThatOfARetiredMemberWhoseVolumeIsAwaited(String version, boolean replaced) {
        List<String> actions = Sketch.actionsFor(withPersistenceRemoved().andThen(it -> {
            it.member(0, 0).podGone();
            it.member(0, 1).retired = true;
            it.member(0, 1).keepsVolume = true;
            it.member(0, 1).revision = Sketch.withImage("valkey:" + version).withVolume();
            it.member(0, 1).stuck("ImagePullBackOff");
        }));

        assertThat(actions.contains("DeletePod 0-1")).isEqualTo(replaced);
    }

    @Test
    void withPersistenceRemovedASettingThatKeepsEveryServerFromStartingCanBeDropped() {
        Plan plan = new Planner().plan(Sketch.of(withPersistenceRemoved().andThen(it -> {
            it.configured(new Settings(Map.of("timeout", "1")));
            it.settings = Settings.NONE;
            it.target = Sketch.OLD;
            it.forEachMember(MemberSketch::crashesAtStart);
        })));

        assertThat(plan.actions())
                .contains(new Action.StoreSettings(Sketch.OLD.withVolume().id(), Settings.NONE));
    }

    @ParameterizedTest
    @CsvSource({"true, true", "false, false"})
    void aVolumeInAShardWithoutSlotsIsRetiredOnlyWhileEverySlotHasAPrimary(boolean allAnswer, boolean retired) {
        List<String> actions = Sketch.actionsFor(it -> {
            it.persistent = true;
            it.member(3, 0).removed(Duration.ofMinutes(1));
            it.member(3, 0).keepsVolume = true;
            if (!allAnswer) {
                it.member(0, 0).podGone();
            }
        });

        assertThat(actions.stream().anyMatch(action -> action.matches("Set .* 3-0")))
                .isEqualTo(retired);
    }

    private static Consumer<Sketch> withPersistenceRemoved() {
        return it -> {
            it.allOn(Sketch.OLD.withVolume());
            it.target = Sketch.NEW;
            it.persistenceRemoved = true;
        };
    }

    private static Consumer<Sketch> ordered(String size) {
        return it -> {
            it.persistent = true;
            it.volumeSize = size;
            it.forEachMember(
                    member -> member.notes.add(Annotation.ORDERED.to(new VolumeOrder(1 << 30, Optional.empty()))));
        };
    }
}
