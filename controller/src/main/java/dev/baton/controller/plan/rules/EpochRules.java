package dev.baton.controller.plan.rules;

import dev.baton.controller.model.Snapshot;
import dev.baton.controller.model.member.Member;
import dev.baton.controller.model.member.MemberPod;
import dev.baton.controller.model.server.ClusterNode;
import dev.baton.controller.plan.action.Action;
import dev.baton.controller.plan.action.Action.HandOver;
import dev.baton.controller.plan.action.Action.Migrate;
import dev.baton.controller.plan.action.Action.RaiseEpoch;
import dev.baton.controller.plan.action.Reason;
import dev.baton.controller.plan.action.Wait;
import dev.baton.controller.plan.query.HandOverAttempts;
import java.util.List;
import java.util.Optional;

/** When a primary's epoch may be raised. No vote backs the new one, so it could overrule an election or a migration. */
final class EpochRules {

    private EpochRules() {}

    static Optional<Wait> risesOnlyAtRest(Action action, Snapshot snapshot, List<Action> planned) {
        if (action instanceof RaiseEpoch(Member primary)) {
            return whyNotAtRest(snapshot, primary)
                    .flatMap(why -> hold(
                            action,
                            "a server takes a replica for a primary, which is mended once all is at rest (" + why
                                    + ")"));
        }
        // This snapshot shows the old epoch, so it cannot say whether these are safe.
        if ((action instanceof HandOver || action instanceof Migrate)
                && planned.stream().anyMatch(RaiseEpoch.class::isInstance)) {
            return hold(action, "waiting for every server to learn a new epoch");
        }
        return Optional.empty();
    }

    private static Optional<String> whyNotAtRest(Snapshot snapshot, Member primary) {
        return snapshot.everyMember()
                .filter(member -> !isIdle(snapshot, member))
                .findFirst()
                .map(member -> member + " is away, handing over or moving slots")
                .or(() -> whoDoesNotHear(snapshot, primary).map(member -> member + " does not hear " + primary))
                .or(() -> snapshot.everySlotHasOnePrimary()
                        ? Optional.empty()
                        : Optional.of("some slots have no primary, or two"));
    }

    // A server that has lost touch with the primary may be about to elect another.
    private static Optional<Member> whoDoesNotHear(Snapshot snapshot, Member primary) {
        String id = primary.up().orElseThrow().id();
        return snapshot.everyMember()
                .filter(member -> !member.is(primary))
                .filter(member -> member.serverIs(up -> up.peer(id)
                        .filter(seen -> seen.contact() != ClusterNode.Contact.CONNECTED)
                        .isPresent()))
                .findFirst();
    }

    private static boolean isIdle(Snapshot snapshot, Member member) {
        if (member.pod().isEmpty()) {
            return member.isRetired();
        }
        return !member.podIs(MemberPod::terminating)
                && !HandOverAttempts.isUnderWay(snapshot, member)
                && member.serverIs(
                        up -> !up.transfers().isRunning() && !up.transfers().hasMarks());
    }

    private static Optional<Wait> hold(Action action, String message) {
        return Optional.of(new Wait(action.shard(), Reason.HELD_BY_RULE, message));
    }
}
