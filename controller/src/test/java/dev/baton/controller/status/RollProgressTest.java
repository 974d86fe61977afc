package dev.baton.controller.status;

import static org.assertj.core.api.Assertions.assertThat;

import dev.baton.api.ConditionType;
import dev.baton.api.ValkeyCluster;
import dev.baton.api.ValkeyClusterStatus;
import dev.baton.controller.act.Outcome;
import dev.baton.controller.fixture.Snapshots;
import dev.baton.controller.fixture.Specs;
import dev.baton.controller.model.member.Member;
import dev.baton.controller.plan.Plan;
import dev.baton.controller.plan.action.Reason;
import dev.baton.controller.plan.action.Wait;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.Test;

class RollProgressTest {
    private static final String START = "1970-01-01T00:00:00Z";
    private static final String NOW = "1970-01-01T00:30:00Z";
    private static final Wait WAITING = Reason.PRIMARY_DEFERRED.inShard(0, "waiting");
    private static final Wait PAUSED = Reason.PAUSED.inCluster("paused");
    private static final ValkeyClusterStatus.Roll ONE_LEFT = new ValkeyClusterStatus.Roll(START, START, 1);
    private static final ValkeyClusterStatus.Roll PROGRESSED = new ValkeyClusterStatus.Roll(START, NOW, 1);

    @Test
    void aRollLastsFromTheFirstOutdatedPodUntilAllHasSettled() {
        assertThat(RollProgress.of(resource(1, "UpToDate", null), report("{}", Snapshots.PRIMARY, WAITING)))
                .isEmpty();
        assertThat(RollProgress.of(resource(1, "UpToDate", null), rolling("{}", WAITING)))
                .contains(new ValkeyClusterStatus.Roll(NOW, NOW, 1));
        assertThat(RollProgress.of(resource(1, "Rolling", ONE_LEFT), report("{}", Snapshots.PRIMARY, WAITING)))
                .contains(new ValkeyClusterStatus.Roll(START, NOW, 0));
        assertThat(RollProgress.of(resource(1, "Rolling", ONE_LEFT), report("{}", Snapshots.PRIMARY)))
                .isEmpty();
    }

    @Test
    void aReplacedPodAnEditAndTheEndOfAHoldAreProgress() {
        Report report = rolling("{}", WAITING);

        assertThat(RollProgress.of(resource(1, "Rolling", new ValkeyClusterStatus.Roll(START, START, 2)), report))
                .contains(PROGRESSED);
        assertThat(RollProgress.of(resource(2, "Rolling", ONE_LEFT), report)).contains(PROGRESSED);
        assertThat(RollProgress.of(resource(1, "Paused", ONE_LEFT), report)).contains(PROGRESSED);
    }

    @Test
    void waitingIsNot() {
        assertThat(RollProgress.of(resource(1, "Rolling", ONE_LEFT), rolling("{}", WAITING)))
                .contains(ONE_LEFT);
        assertThat(RollProgress.of(resource(1, "Paused", ONE_LEFT), rolling("{}", PAUSED)))
                .contains(ONE_LEFT);
    }

    @Test
    void onlyARollThatIsNotHeldMissesItsDeadline() {
        assertThat(RollProgress.isOverdue(ONE_LEFT, rolling("{progressDeadlineSeconds: 1800}", WAITING)))
                .isTrue();
        assertThat(RollProgress.isOverdue(ONE_LEFT, rolling("{progressDeadlineSeconds: 1801}", WAITING)))
                .isFalse();
        assertThat(RollProgress.isOverdue(ONE_LEFT, rolling("{progressDeadlineSeconds: 0}", WAITING)))
                .isFalse();
        assertThat(RollProgress.isOverdue(ONE_LEFT, rolling("{progressDeadlineSeconds: 1800}", PAUSED)))
                .isFalse();
    }

    private static ValkeyCluster resource(long generation, String reason, ValkeyClusterStatus.Roll roll) {
        ValkeyCluster resource = new ValkeyCluster();
        resource.getMetadata().setGeneration(generation);
        resource.setStatus(Snapshots.status(ConditionType.READY, reason, roll));
        return resource;
    }

    private static Report rolling(String rollout, Wait wait) {
        return report(rollout, Snapshots.OUTDATED_PRIMARY, wait);
    }

    private static Report report(String rollout, Member primary, Wait... waits) {
        return new Report(
                Snapshots.of(Specs.CLUSTER, Instant.parse(NOW), rollout, primary, Snapshots.REPLICA),
                new Plan(List.of(), List.of(waits)),
                new Outcome(List.of(), List.of()));
    }
}
