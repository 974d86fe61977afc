package dev.baton.controller.plan.rules;

import dev.baton.controller.model.Snapshot;
import dev.baton.controller.model.Timings;
import dev.baton.controller.model.member.Annotation;
import dev.baton.controller.model.member.Member;
import dev.baton.controller.model.member.RoleLabel;
import dev.baton.controller.plan.action.Effect;
import dev.baton.controller.plan.action.Wait;
import java.util.Optional;

/** When a former primary that cannot redirect may let go of its clients. {@link SafetyRule} names the rule. */
final class ServiceRules {

    private ServiceRules() {}

    static Optional<Wait> beforeFollowing(Effect.EmptiesServer effect, Pass pass) {
        return untilServiceHasMoved(pass.snapshot(), effect.member());
    }

    static Optional<Wait> beforeEnding(Effect.EndsServer effect, Pass pass) {
        return effect.member().isUp() ? untilServiceHasMoved(pass.snapshot(), effect.member()) : Optional.empty();
    }

    private static Optional<Wait> untilServiceHasMoved(Snapshot snapshot, Member member) {
        // One that has restarted may have got clients too, before its Service had heard of that.
        boolean hasClients = member.isLabelled(RoleLabel.PRIMARY)
                ? member.answer().replication().standalone().isPresent()
                : member.appointment().isPresent() && !member.isLabelled(RoleLabel.REPLICA);
        boolean moved = !member.isLabelled(RoleLabel.PRIMARY)
                && snapshot.shardOf(member)
                        .primaryIs(primary -> primary.recorded(Annotation.SERVES_SINCE)
                                .filter(since -> snapshot.hasPassed(Timings.PROXY_PERIOD, since))
                                .isPresent());
        return hasClients && !moved
                ? Wait.hold(
                        member,
                        "former primary " + member + " holds its clients until the Service leads to the new one")
                : Optional.empty();
    }
}
