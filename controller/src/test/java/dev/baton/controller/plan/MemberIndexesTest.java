package dev.baton.controller.plan;

import static org.assertj.core.api.Assertions.assertThat;

import dev.baton.controller.model.Snapshot;
import dev.baton.controller.model.member.MemberId;
import dev.baton.controller.plan.steps.roll.MemberIndexes;
import dev.baton.controller.plan.steps.roll.ScaleReplicas;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;

class MemberIndexesTest {
    @Test
    void newMembersTakeTheLowestFreeIndexes() {
        assertThat(twoPlacesBesideARetiredOne()).containsExactly(2, 3);
    }

    @Test
    void aSkippedIndexDoesNotCrowdAPinnedZone() {
        assertThat(twoPlacesBesideARetiredOne("a", "b")).containsExactly(3, 2);
        assertThat(twoPlacesBesideARetiredOne("a", "b", "c")).containsExactly(2, 4);
    }

    @Test
    void anIndexThatHasJustComeFreeIsPassedOver() {
        Snapshot snapshot = Sketch.of(it -> it.member(0, 3).removed(Duration.ofHours(1)));

        assertThat(MemberIndexes.free(snapshot, snapshot.shards().getFirst(), 1))
                .map(MemberId::index)
                .containsExactly(4);
    }

    @Test
    void aShardShrinksInItsFullestPinnedZone() {
        Snapshot snapshot = Sketch.of(it -> {
            it.target = Sketch.pinnedTo("a", "b");
            it.member(0, 1).removed(Duration.ofHours(1));
            it.member(0, 2).follow(it.member(0, 0));
            it.member(0, 3).follow(it.member(0, 0));
        });

        assertThat(ScaleReplicas.spare(snapshot, snapshot.shards().getFirst()))
                .map(member -> member.id().index())
                .contains(2);
    }

    private static List<Integer> twoPlacesBesideARetiredOne(String... zones) {
        Snapshot snapshot = Sketch.of(it -> {
            it.target = Sketch.pinnedTo(zones);
            it.member(0, 1).removed(Duration.ofHours(1));
        });
        return MemberIndexes.free(snapshot, snapshot.shards().getFirst(), 2).stream()
                .map(MemberId::index)
                .toList();
    }
}
