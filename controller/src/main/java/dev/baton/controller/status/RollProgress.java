package dev.baton.controller.status;

import dev.baton.api.ConditionType;
import dev.baton.api.ValkeyCluster;
import dev.baton.api.ValkeyClusterStatus;
import dev.baton.api.ValkeyClusterStatus.Roll;
import dev.baton.controller.model.Snapshot;
import dev.baton.controller.model.Stage;
import dev.baton.controller.plan.action.Reason;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;

/** Keeps the times of a roll in status, where the next operator finds them, and says when it is overdue. */
final class RollProgress {
    private RollProgress() {}

    /** Empty if no roll is under way. */
    static Optional<Roll> of(ValkeyCluster resource, Report report) {
        Snapshot snapshot = report.snapshot();
        ValkeyClusterStatus status = resource.getStatus();
        Roll last = status.roll();
        int outdated = (int) snapshot.members().filter(snapshot::isInRoll).count();
        if (snapshot.stage() != Stage.RUNNING
                || (outdated == 0 && (last == null || report.plan().isSettled()))) {
            return Optional.empty();
        }
        String now = Statuses.seconds(snapshot.now());
        if (last == null) {
            return Optional.of(new Roll(now, now, outdated));
        }
        boolean progressed = outdated < last.outdated()
                || status.observedGeneration() != resource.getMetadata().getGeneration()
                || (wasHeld(status) && report.hold().isEmpty());
        return Optional.of(new Roll(last.startTime(), progressed ? now : last.progressTime(), outdated));
    }

    static boolean isOverdue(Roll roll, Report report) {
        int deadline = report.snapshot().desired().rollout().progressDeadlineSeconds();
        return deadline > 0
                && roll.outdated() > 0
                && report.hold().isEmpty()
                && report.snapshot().hasPassed(Duration.ofSeconds(deadline), Instant.parse(roll.progressTime()));
    }

    private static boolean wasHeld(ValkeyClusterStatus status) {
        Optional<Reason> reason = status.condition(ConditionType.READY).flatMap(Reason::of);
        return reason.filter(Reason::holdsRoll).isPresent();
    }
}
