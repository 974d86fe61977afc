package dev.baton.controller.plan;

import static dev.baton.controller.plan.Outcomes.acts;
import static dev.baton.controller.plan.Outcomes.stalls;
import static org.assertj.core.api.Assertions.assertThat;

import dev.baton.api.S3;
import dev.baton.controller.model.Safekeeping;
import dev.baton.controller.model.Stage;
import dev.baton.controller.model.backup.Backups;
import dev.baton.controller.model.backup.Folder;
import dev.baton.controller.model.backup.JobResult;
import dev.baton.controller.model.backup.Restore;
import dev.baton.controller.model.desired.Settings;
import dev.baton.controller.model.member.Annotation;
import dev.baton.controller.model.member.MemberId;
import dev.baton.controller.model.server.Server;
import dev.baton.controller.model.server.Slots;
import dev.baton.controller.model.topology.Shard;
import dev.baton.controller.plan.action.Reason;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class RestoreTest {
    private static final Folder FOLDER = new Folder(new S3("b", null, null, null, null), "one");
    private static final Restore.Source FOUND = new Restore.Source.Found(FOLDER);
    private static final Restore.Load LOADED =
            load(Optional.of(JobResult.of(new JobResult.Fetched(2, "same", ""))), true, null);

    static Stream<Outcomes> outcomes() {
        return Stream.of(
                acts("a new cluster begins with one member", loaders(FOUND), "AddLoader"),
                stalls(
                        "and with none if its backup is unusable",
                        Reason.RESTORE_FAILED,
                        loaders(new Restore.Source.Unusable("no such backup"))),
                acts(
                        "whose pod fetches a file",
                        loaders(FOUND, load(Optional.empty(), true, null))
                                .andThen(it -> it.member(0, 0).podGone()),
                        "CreateLoaderPod 0-0"),
                acts(
                        "the other files get members, although one has every slot",
                        loaders(FOUND, LOADED).andThen(it -> it.member(0, 0).slots = Slots.ALL),
                        "AddLoader"),
                acts(
                        "nothing ends while one downloads",
                        loaders(FOUND, LOADED, load(Optional.empty(), true, null))
                                .andThen(it -> it.member(1, 0).starting())),
                acts("or loads", both().andThen(it -> it.member(1, 0).silent(Server.Silence.LOADING))),
                acts(
                        "empty slots are given out",
                        both().andThen(it -> it.member(1, 0).slots = Slots.range(9000, 9000)),
                        "AssignSlots 0-0",
                        "AssignSlots 1-0"),
                acts("and then it ends", both(), "FinishRestore"),
                acts(
                        "a server that has restarted may have lost its file",
                        loaders(FOUND, LOADED, load(LOADED.result(), false, null)),
                        "DeleteLoaderPod 1-0"),
                stalls(
                        "one that refused its file is not tried again",
                        Reason.RESTORE_FAILED,
                        loaders(FOUND, LOADED, load(LOADED.result(), false, new Restore.Failure.Refused("")))),
                stalls(
                        "nor one that ran out of memory",
                        Reason.DATA_DOES_NOT_FIT,
                        loaders(FOUND, LOADED, load(LOADED.result(), false, new Restore.Failure.OutOfMemory()))),
                acts(
                        "until the spec changes",
                        loaders(FOUND, load(LOADED.result(), false, new Restore.Failure.OutOfMemory()))
                                .andThen(it -> it.target = Sketch.LARGER),
                        "AddLoader",
                        "DeleteLoaderPod 0-0"),
                stalls(
                        "keys beyond maxmemory are not evicted",
                        Reason.DATA_DOES_NOT_FIT,
                        both().andThen(it -> it.settings = new Settings(Map.of("maxmemory", "99mb")))),
                stalls(
                        "a download that fails says why",
                        Reason.RESTORE_FAILED,
                        loaders(FOUND, LOADED, load(Optional.of(JobResult.failed("cut off", true)), true, null))),
                stalls(
                        "files with a slot in common are not of one cluster",
                        Reason.RESTORE_FAILED,
                        both().andThen(it -> it.member(1, 0).slots = Slots.ALL)),
                acts(
                        "another path begins again",
                        loaders(new Restore.Source.Found(new Folder(FOLDER.s3(), "two")), LOADED, LOADED),
                        "DeleteLoaderPod 0-0",
                        "DeleteLoaderPod 1-0"),
                stalls(
                        "a volume that the restore did not make is never emptied",
                        Reason.VOLUME_MAY_HOLD_DATA,
                        loaders(new Restore.Source.None(), LOADED).andThen(it -> it.persistent = true)),
                acts(
                        "one that it did is loaded again when the cluster is created again",
                        loaders(FOUND).andThen(it -> {
                            it.persistent = true;
                            it.member(0, 0).podGone();
                            it.member(0, 0).notes.add(Annotation.VOLUME_RESTORING.to("yes"));
                        }),
                        "CreateLoaderPod 0-0"),
                acts(
                        "files that have changed are fetched again",
                        loaders(
                                FOUND,
                                LOADED,
                                load(Optional.of(JobResult.of(new JobResult.Fetched(2, "other", ""))), true, null)),
                        "DeleteLoaderPod 0-0",
                        "DeleteLoaderPod 1-0"),
                acts(
                        "without bootstrap the loaders go",
                        loaders(new Restore.Source.None(), LOADED),
                        "DeleteLoaderPod 0-0"),
                acts(
                        "a cluster that has members is left alone",
                        it -> it.safekeeping = new Safekeeping(Backups.NONE, new Restore(FOUND, Map.of()), false)));
    }

    @ParameterizedTest
    @MethodSource
    void outcomes(Outcomes row) {
        row.check();
    }

    @Test
    void aRestoreThatHasEndedNeverBeginsAgain() {
        Consumer<Sketch> served =
                it -> it.lastSeen.put(0, new Shard.LastSeen(Slots.ALL, Optional.empty(), Optional.empty()));

        assertThat(Sketch.of(loaders(FOUND).andThen(served)).stage()).isEqualTo(Stage.RUNNING);
        assertThat(Sketch.actions(new Planner().plan(Sketch.of(both().andThen(served)))))
                .contains("Clear restoring 0-0")
                .doesNotContain("Clear restores 0-0")
                .noneMatch(action -> action.contains("Loader"));
    }

    private static Restore.Load load(Optional<JobResult> result, boolean firstRun, Restore.Failure failure) {
        return new Restore.Load(FOLDER.id(), result, firstRun, Optional.ofNullable(failure));
    }

    private static Consumer<Sketch> both() {
        return loaders(FOUND, LOADED, LOADED);
    }

    private static Consumer<Sketch> loaders(Restore.Source source, Restore.Load... loads) {
        return it -> {
            it.withoutMembers();
            Map<MemberId, Restore.Load> byMember = new HashMap<>();
            for (int shard = 0; shard < loads.length; shard++) {
                MemberSketch loader = it.member(shard, 0);
                loader.slots = Slots.evenShare(shard, 2);
                loader.unmet = true;
                loader.notes.add(Annotation.RESTORING.to("yes"));
                loader.notes.add(Annotation.RESTORES.to(FOLDER.id()));
                byMember.put(loader.id, loads[shard]);
            }
            it.safekeeping = new Safekeeping(Backups.NONE, new Restore(source, byMember), false);
        };
    }
}
