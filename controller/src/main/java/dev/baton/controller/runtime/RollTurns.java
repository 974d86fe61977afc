package dev.baton.controller.runtime;

import dev.baton.api.ConditionType;
import dev.baton.api.ValkeyClusterStatus;
import dev.baton.controller.model.ClusterId;
import dev.baton.controller.model.Snapshot;
import dev.baton.controller.model.Stage;
import dev.baton.controller.model.member.Member;
import dev.baton.controller.plan.action.Reason;
import dev.baton.controller.plan.steps.roll.RollGate;
import java.util.EnumSet;
import java.util.HashSet;
import java.util.Set;

/**
 * Limits how many clusters roll at once, so that a fleet's image bump does not sync everything together. A new operator
 * starts with no turn given out, and finds the rolls that are under way by their restarting pods.
 */
final class RollTurns {
    /** A roll that is stuck for one of these uses no capacity, and must not hold the others up. */
    private static final Set<Reason> STUCK = EnumSet.of(
            Reason.POD_STUCK,
            Reason.ADMISSION_REFUSED,
            Reason.COMMAND_REFUSED,
            Reason.HAND_OVER_FAILING,
            Reason.CONFIG_REJECTED,
            Reason.REPLICA_DIVERGED,
            Reason.SYNC_FAILING,
            Reason.APPROVAL_NEEDED,
            Reason.VOLUME_MAY_HOLD_DATA,
            Reason.TOPOLOGY_UNCLEAR,
            Reason.PROGRESS_DEADLINE_EXCEEDED);

    private final int limit;
    private final Set<String> rolling = new HashSet<>();

    RollTurns(int limit) {
        this.limit = limit;
    }

    synchronized Snapshot.Turn request(Snapshot snapshot, ValkeyClusterStatus status) {
        String cluster = snapshot.cluster().toString();
        boolean stuck = status.condition(ConditionType.STALLED)
                .flatMap(Reason::of)
                .filter(STUCK::contains)
                .isPresent();
        if (stuck || snapshot.stage() != Stage.RUNNING || !RollGate.wantsTurn(snapshot)) {
            rolling.remove(cluster);
            return Snapshot.Turn.GRANTED;
        }
        if (rolling.size() < limit || snapshot.members().anyMatch(Member::isRestarting)) {
            rolling.add(cluster);
        }
        return rolling.contains(cluster) ? Snapshot.Turn.GRANTED : Snapshot.Turn.WITHHELD;
    }

    synchronized void forget(ClusterId cluster) {
        rolling.remove(cluster.toString());
    }
}
