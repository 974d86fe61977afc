package dev.baton.controller.plan.steps.roll;

import dev.baton.api.Rollout;
import dev.baton.controller.model.Snapshot;
import dev.baton.controller.plan.action.Reason;
import dev.baton.controller.plan.action.Wait;
import dev.baton.controller.plan.query.Canary;
import dev.baton.controller.plan.query.Capacity;
import java.util.Optional;

/** What keeps a roll from beginning its next restart or hand-over. None of it holds back a repair. */
public final class RollGate {

    private RollGate() {}

    static Optional<Wait> hold(Snapshot snapshot) {
        // The data can outgrow the target while the roll goes on.
        return (snapshot.revisions().targetIsProven() ? Capacity.ofRoll(snapshot) : unfit(snapshot))
                .or(() -> byOwner(snapshot))
                .or(() -> byCanary(snapshot))
                .or(() -> snapshot.turn() == Snapshot.Turn.GRANTED
                        ? Optional.empty()
                        : Optional.of(
                                Reason.WAITING_FOR_TURN.inCluster("the roll waits for other clusters' rolls to end")));
    }

    /** Whether there are pods to roll, and nothing but other clusters could be in the way. */
    public static boolean wantsTurn(Snapshot snapshot) {
        return snapshot.members().anyMatch(snapshot::isInRoll)
                && snapshot.specError().isEmpty()
                && hold(snapshot.with(Snapshot.Turn.GRANTED)).isEmpty();
    }

    private static Optional<Wait> byCanary(Snapshot snapshot) {
        return Canary.watchedUntil(snapshot)
                .filter(end -> snapshot.now().isBefore(end) && Canary.isNeeded(snapshot))
                .map(end -> Reason.WATCHING_CANARY.inCluster("the canary must stay ready until " + end));
    }

    static Optional<Wait> byOwner(Snapshot snapshot) {
        Rollout rollout = snapshot.desired().rollout();
        if (rollout.paused()) {
            return Optional.of(Reason.PAUSED.inCluster("the roll is paused by spec.rollout.paused"));
        }
        return Windows.nextOpening(rollout.windows(), snapshot.now())
                .map(opening -> Reason.OUTSIDE_WINDOW.inCluster(
                        "the roll waits for its next window, which opens at " + opening));
    }

    /** Why the target revision should not be tried at all. Once a pod has proven it, it is too late to ask. */
    static Optional<Wait> unfit(Snapshot snapshot) {
        if (snapshot.revisions().targetIsProven()) {
            return Optional.empty();
        }
        return Downgrades.byTag(snapshot)
                .or(() -> Downgrades.byCanary(snapshot))
                .or(() -> Capacity.ofRoll(snapshot));
    }
}
