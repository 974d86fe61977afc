package dev.baton.controller.plan;

import dev.baton.controller.model.ClusterNode;
import dev.baton.controller.model.Member;
import dev.baton.controller.model.MemberPod;
import dev.baton.controller.model.Snapshot;
import dev.baton.controller.plan.Action.HandOver;
import dev.baton.controller.plan.Action.Migrate;
import dev.baton.controller.plan.Action.RaiseEpoch;
import java.util.List;
import java.util.Optional;

/** When a primary's epoch may be raised. No vote backs the new one, so it could overrule an election or a migration. */
final class EpochRules {

    private EpochRules() {}

    static Optional<Wait> risesOnlyAtRest(Action action, Snapshot snapshot, List<Action> planned) {
        if (action instanceof RaiseEpoch(Member primary) && !isAtRest(snapshot, primary)) {
            return hold(action, "a server takes a replica for a primary, which is mended once all is at rest");
        }
        // This snapshot shows the old epoch, so it cannot say whether these are safe.
        if ((action instanceof HandOver || action instanceof Migrate)
                && planned.stream().anyMatch(RaiseEpoch.class::isInstance)) {
            return hold(action, "waiting for every server to learn a new epoch");
        }
        return Optional.empty();
    }

    private static boolean isAtRest(Snapshot snapshot, Member primary) {
        String id = primary.up().orElseThrow().id();
        // A server that has lost touch with the primary may be about to elect another.
        boolean heardByAll = snapshot.servers()
                .flatMap(server -> server.peer(id).stream())
                .allMatch(seen -> seen.contact() == ClusterNode.Contact.CONNECTED);
        return heardByAll
                && snapshot.everySlotHasOnePrimary()
                && snapshot.everyMember().allMatch(member -> isIdle(snapshot, member));
    }

    private static boolean isIdle(Snapshot snapshot, Member member) {
        if (member.pod().isEmpty()) {
            return member.isRetired();
        }
        return !member.podIs(MemberPod::terminating)
                && !HandOverRules.isUnderWay(snapshot, member)
                && member.serverIs(
                        up -> !up.transfers().isRunning() && !up.transfers().hasMarks());
    }

    private static Optional<Wait> hold(Action action, String message) {
        return Optional.of(new Wait(action.shard(), Reason.HELD_BY_RULE, message));
    }
}
