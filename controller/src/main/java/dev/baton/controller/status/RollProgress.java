package dev.baton.controller.status;

import dev.baton.api.ConditionType;
import dev.baton.api.ValkeyCluster;
import dev.baton.api.ValkeyClusterStatus;
import dev.baton.controller.model.Snapshot;
import dev.baton.controller.plan.action.Reason;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;

/** Keeps the times of a roll in status, where the next operator finds them, and says when it is overdue. */
final class RollProgress {
    private RollProgress() {}

    /** Empty if no roll is under way. */
    static Optional<ValkeyClusterStatus.Roll> of(ValkeyCluster resource, Report report) {
        Snapshot snapshot = report.snapshot();
        ValkeyClusterStatus.Roll last = resource.getStatus().roll();
        int outdated = (int) snapshot.members().filter(snapshot::isInRoll).count();
        if (outdated == 0 && (last == null || report.plan().isSettled())) {
            return Optional.empty();
        }
        String now = Statuses.seconds(snapshot.now());
        if (last == null) {
            return Optional.of(new ValkeyClusterStatus.Roll(now, now, outdated));
        }
        boolean progressed = outdated < last.outdated()
                || resource.getStatus().observedGeneration()
                        != resource.getMetadata().getGeneration()
                || (wasHeld(resource.getStatus()) && report.hold().isEmpty());
        return Optional.of(
                new ValkeyClusterStatus.Roll(last.startTime(), progressed ? now : last.progressTime(), outdated));
    }

    static boolean isOverdue(ValkeyClusterStatus.Roll roll, Report report) {
        int deadline = report.snapshot().desired().rollout().progressDeadlineSeconds();
        return deadline > 0
                && roll.outdated() > 0
                && report.hold().isEmpty()
                && report.snapshot().hasPassed(Duration.ofSeconds(deadline), Instant.parse(roll.progressTime()));
    }

    private static boolean wasHeld(ValkeyClusterStatus status) {
        return status.condition(ConditionType.READY)
                .flatMap(Reason::of)
                .filter(Reason::holdsRoll)
                .isPresent();
    }
}
