package dev.baton.controller.plan;

import static dev.baton.controller.plan.Outcomes.acts;
import static dev.baton.controller.plan.Outcomes.stalls;

import dev.baton.controller.model.Safekeeping;
import dev.baton.controller.model.backup.Backups;
import dev.baton.controller.model.backup.Restore;
import dev.baton.controller.model.member.Annotation;
import dev.baton.controller.model.member.LastSave;
import dev.baton.controller.model.server.Server;
import dev.baton.controller.model.server.Slots;
import dev.baton.controller.model.server.Transfers;
import dev.baton.controller.plan.action.Reason;
import java.time.Duration;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class HibernationTest {
    private static final Consumer<Sketch> ASKED = it -> {
        it.persistent = true;
        it.safekeeping = new Safekeeping(Backups.NONE, Restore.NONE, true);
    };
    private static final Consumer<Sketch> BEGUN = ASKED.andThen(it -> {
        it.withoutMembers();
        it.shards = 1;
        it.member(0, 0).slots = Slots.ALL;
        it.member(0, 1).follow(it.member(0, 0));
        it.forEachMember(member -> member.notes.add(Annotation.HIBERNATED.to(new LastSave(Sketch.NOW, ""))));
    });

    static Stream<Outcomes> outcomes() {
        return Stream.of(
                acts("it begins with marks", ASKED, "Set hibernated 0-0", "Set hibernated 1-0", "Set hibernated 2-0"),
                acts(
                        "not while slots move",
                        ASKED.andThen(it -> it.member(0, 0).migrated(Transfers.State.RUNNING, 1, Duration.ZERO))),
                acts("a primary saves first", BEGUN, "SaveAndStop 0-0"),
                acts(
                        "nothing goes while it does",
                        BEGUN.andThen(it -> it.member(0, 0).silent(Server.Silence.NO_ANSWER))),
                acts(
                        "then its pod goes, and its replica saves",
                        BEGUN.andThen(it -> it.member(0, 0).silent(Server.Silence.NOT_LISTENING)),
                        "RemoveStoppedPod 0-0",
                        "SaveAndStop 0-1"),
                stalls(
                        "one that cannot save keeps its pod and its replica",
                        Reason.DISK_FAILING,
                        BEGUN.andThen(toldAgo(20))),
                acts("and tries again", BEGUN.andThen(toldAgo(61)), "SaveAndStop 0-0"),
                acts("no pod comes back", BEGUN.andThen(it -> it.forEachMember(MemberSketch::podGone))),
                acts(
                        "until it is woken",
                        BEGUN.andThen(it -> {
                            it.forEachMember(MemberSketch::podGone);
                            it.safekeeping = Safekeeping.NONE;
                        }),
                        "CreatePod 0-0",
                        "CreatePod 0-1"));
    }

    @ParameterizedTest
    @MethodSource
    void outcomes(Outcomes row) {
        row.check();
    }

    private static Consumer<Sketch> toldAgo(int seconds) {
        return it -> it.member(0, 0)
                .notes
                .add(Annotation.HIBERNATED.to(
                        new LastSave(Sketch.NOW.minusSeconds(seconds), "run-" + it.member(0, 0).id)));
    }
}
