package dev.baton.controller.plan;

import static org.assertj.core.api.Assertions.assertThat;

import dev.baton.controller.model.Snapshot;
import dev.baton.controller.model.desired.Settings;
import dev.baton.controller.model.server.Replication;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;

/** Each server uses 100 MiB. */
class ForksTest {

    @Test
    void aShardWithRoomToForkRestartsItsReplica() {
        assertThat(rollOf("512Mi", "513Mi", it -> {})).containsExactly("Restart 0-1");
    }

    @Test
    void oneWithoutKeepsItsReplicaUntilAnotherHasSynced() {
        assertThat(rollOf("256Mi", "255Mi", it -> {})).containsExactly("AddMember 0-2");
    }

    @Test
    void aVolumeKeepsTheReplicasCopyAnyway() {
        assertThat(rollOf("256Mi", "255Mi", it -> it.persistent = true)).containsExactly("Restart 0-1");
    }

    @Test
    void aLargerLimitReachesThePrimaryThatANewPodSyncsFrom() {
        assertThat(rollOf("256Mi", "512Mi", it -> {})).containsExactly("AddMember 0-2");
        assertThat(rollOf("256Mi", "512Mi", it -> {
                    it.member(0, 1).revision = it.target;
                    it.member(0, 1).link = Replication.Link.SYNCING;
                }))
                .containsOnlyOnce("RaiseMemory 0-0")
                .doesNotContain("RaiseMemory 1-0");
    }

    private static List<String> rollOf(String from, String to, Consumer<Sketch> more) {
        Snapshot snapshot = Sketch.of(it -> {
            it.proven = Sketch.revision("valkey:9", Map.of("memory", from));
            it.target = Sketch.revision("valkey:9", Map.of("memory", to));
            it.forEachMember(member -> {
                member.revision = it.proven;
                member.maxBytes = Settings.NONE.maxmemory(it.proven.serverLimits());
            });
            more.accept(it);
        });
        return Sketch.actions(new Planner().plan(snapshot));
    }
}
