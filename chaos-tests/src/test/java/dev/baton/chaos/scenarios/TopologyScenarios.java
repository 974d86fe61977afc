package dev.baton.chaos.scenarios;

import static org.assertj.core.api.Assertions.assertThat;

import dev.baton.chaos.harness.Member;
import dev.baton.chaos.harness.TestCluster;
import io.lettuce.core.cluster.SlotHash;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Slots and roles that someone has changed by hand. */
class TopologyScenarios {
    private static final String SPEC = "{shards: 2, replicas: 1}";

    @RegisterExtension
    static final Stage stage = new Stage();

    @Test
    void slotsAreLeftUnassigned() {
        TestCluster cluster = stage.shared(SPEC);
        Member primary = cluster.primary(1);
        Run run = stage.underWrites(cluster);

        run.disturb(() -> primary.call("CLUSTER", "DELSLOTSRANGE", "12000", "13000"));
        run.awaitHealed();

        run.assertNothingLost();
        assertThat(cluster.status().shards()).isEqualTo(run.story().before().shards());
    }

    @Test
    void aSlotIsLeftHalfMigrated() {
        TestCluster cluster = stage.shared(SPEC);
        Member source = cluster.primary(0);
        Member target = cluster.primary(1);
        String password = cluster.password();
        String slot = String.valueOf(SlotHash.getSlot("b"));
        Run run = stage.underWrites(cluster);
        source.call("MSET", "{b}moved", "1", "{b}left", "2");
        source.call("EVAL", "return redis.call('SET', KEYS[1] .. string.char(255, 0, 200), 3)", "1", "{b}binary");

        // Baton would finish the move after any one of these steps, so it is kept out until all are done.
        run.expectRefusalOf("cluster|setslot");
        target.call("ACL", "SETUSER", "_operator", "-cluster|setslot");
        run.disturb(() -> {
            target.call("CLUSTER", "SETSLOT", slot, "IMPORTING", source.id());
            source.call("CLUSTER", "SETSLOT", slot, "MIGRATING", target.id());
            assertThat(source.attempt(
                                    password, "MIGRATE", target.ip(), "6380", "{b}moved", "0", "5000", "AUTH", password)
                            .text())
                    .isEqualTo("OK");
        });
        assertThat(cluster.awaitStalled("CommandRefused"))
                .contains(target.pod())
                .doesNotContain(source.pod());
        target.call("ACL", "LOAD");
        run.awaitHealed();

        run.assertNothingLost();
        Member owner = Run.owns(cluster.shard(0), Integer.parseInt(slot)) ? source : target;
        assertThat(owner.call("MGET", "{b}moved", "{b}left").lines()).containsExactly("1", "2");
        assertThat(owner.call(
                        "EVAL", "return redis.call('GET', KEYS[1] .. string.char(255, 0, 200))", "1", "{b}binary"))
                .isEqualTo("3");
        assertThat(List.of(source, target)).noneMatch(member -> member.nodes().contains("["));
    }

    @Test
    void aReplicaFollowsTheWrongPrimaryAndAnotherLosesItsId() {
        TestCluster cluster = stage.shared(SPEC);
        Run run = stage.underWrites(cluster);
        run.expectFailedSignIns();

        run.disturb(() -> {
            Member reset = cluster.replica(1);
            cluster.replica(0).call("CLUSTER", "REPLICATE", cluster.primary(1).id());
            reset.call("CLUSTER", "RESET", "HARD");
        });
        run.awaitHealed();

        run.assertNothingLost();
        assertThat(cluster.status().shards()).isEqualTo(run.story().before().shards());
        RollChecks.assertOldIdsForgotten(cluster);
    }
}
