package dev.baton.controller.plan;

import static org.assertj.core.api.Assertions.assertThat;

import dev.baton.controller.model.Safekeeping;
import dev.baton.controller.model.Snapshot;
import dev.baton.controller.model.desired.Desired;
import dev.baton.controller.model.desired.Requests;
import dev.baton.controller.model.desired.Revisions;
import dev.baton.controller.model.desired.Security;
import dev.baton.controller.model.desired.Settings;
import dev.baton.controller.model.network.Network;
import dev.baton.controller.model.server.Slots;
import dev.baton.controller.model.topology.Shard;
import dev.baton.controller.plan.action.Reason;
import dev.baton.controller.plan.action.Wait;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.Test;

/** A cluster that is created again on its volumes, with new addresses and no status to say where its slots were. */
class RecreationTest {
    @Test
    void aShardWhoseVolumesAreStillClosedIsNeverTakenForEmpty() {
        Sketch sketch = new Sketch(3, 0);
        sketch.persistent = true;
        sketch.shards = 2;
        // As after resharding, the slots are not where they began.
        sketch.member(0, 0).slots = Slots.range(10_000, 16_383);
        sketch.member(1, 0).slots = Slots.range(5000, 9999);
        sketch.member(2, 0).slots = Slots.range(0, 4999);
        for (int shard : List.of(1, 2)) {
            sketch.member(shard, 0).starting();
            // The others then know it by an address that no member has.

            sketch.member(shard, 0).knownAs = Optional.of("10.96.9." + shard);
        }
        sketch.lastSeen.put(0, Shard.LastSeen.NEVER);
        sketch.lastSeen.put(1, Shard.LastSeen.NEVER);

        Snapshot snapshot = sketch.build();
        Plan plan = new Planner().plan(snapshot);

        assertThat(snapshot.shards())
                .noneMatch(Shard::vacant)
                .allMatch(shard -> shard.claims().size() == 1);
        assertThat(Sketch.actions(plan)).isEmpty();
        assertThat(plan.waits()).noneMatch(wait -> wait.reason().needsPerson());
    }

    @Test
    void norIsOneWhoseOnlyVolumeBelongsToARetiredMember() {
        Sketch sketch = new Sketch(2, 0);
        sketch.persistent = true;
        sketch.shards = 1;
        sketch.member(0, 0).slots = Slots.evenShare(1, 2);
        sketch.member(1, 0).slots = Slots.evenShare(0, 2);
        sketch.member(1, 0).podGone();
        sketch.member(1, 0).retired = true;
        sketch.member(1, 0).keepsVolume = true;
        sketch.member(1, 0).knownAs = Optional.of("10.96.9.1");

        assertThat(sketch.build().shards())
                .hasSize(2)
                .allMatch(shard -> shard.claims().size() == 1);
    }

    @Test
    void withoutPersistenceItIsNotStartedEmpty() {
        Sketch sketch = new Sketch(1, 0);
        sketch.persistent = true;
        sketch.member(0, 0).podGone();
        Snapshot with = sketch.build();
        Desired asked = with.desired();
        Revisions stored = with.revisions();
        Snapshot without = new Snapshot(
                with.now(),
                with.cluster(),
                new Desired(1, 0, asked.revision(), Optional.empty(), asked.rollout(), Settings.NONE, Map.of()),
                Optional.empty(),
                new Revisions(stored.target(), stored.stored(), Map.of(), stored.settings(), Optional.empty()),
                with.aclVersion(),
                List.of(),
                with.shards(),
                List.of(),
                Requests.NONE,
                Security.SETTLED,
                Network.SETTLED,
                with.scripts(),
                Safekeeping.NONE,
                with.turn());

        Plan plan = new Planner().plan(without);

        assertThat(Sketch.actions(new Planner().plan(with))).contains("CreatePod 0-0");
        assertThat(Sketch.actions(plan)).isEmpty();
        assertThat(plan.waits()).extracting(Wait::reason).contains(Reason.VOLUME_MAY_HOLD_DATA);
    }
}
