package dev.baton.controller.plan.rules;

import dev.baton.controller.model.Snapshot;
import dev.baton.controller.model.member.Member;
import dev.baton.controller.model.server.ClusterNode;
import dev.baton.controller.plan.action.Effect;
import dev.baton.controller.plan.action.Wait;
import dev.baton.controller.plan.query.HandOverAttempts;
import java.util.Optional;

/** When a primary's epoch may be raised. No vote backs the new one, so it could overrule an election or a migration. */
final class EpochRules {

    private EpochRules() {}

    static Optional<Wait> risesOnlyAtRest(Effect.RaisesEpoch effect, Pass pass) {
        return whyNotAtRest(pass.snapshot(), effect.primary())
                .flatMap(why -> Wait.hold(
                        effect.primary(),
                        "a server takes a replica for a primary, which is mended once all is at rest (" + why + ")"));
    }

    static Optional<Wait> beforeHandOver(Effect.PausesWrites effect, Pass pass) {
        return untilLearnt(effect.primary(), pass);
    }

    static Optional<Wait> beforeMigration(Effect.MovesSlots effect, Pass pass) {
        return untilLearnt(effect.source(), pass);
    }

    // This snapshot shows the old epoch, so it cannot say what is safe under the new one.
    private static Optional<Wait> untilLearnt(Member member, Pass pass) {
        return pass.earlier(Effect.RaisesEpoch.class)
                .findAny()
                .flatMap(raise -> Wait.hold(member, "waiting for every server to learn a new epoch"));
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
        String id = primary.answer().id();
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
        return !member.isStopping()
                && !HandOverAttempts.isUnderWay(snapshot, member)
                && member.serverIs(
                        up -> !up.transfers().isRunning() && !up.transfers().hasMarks());
    }
}
