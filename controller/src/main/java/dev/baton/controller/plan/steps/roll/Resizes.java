package dev.baton.controller.plan.steps.roll;

import static java.util.Comparator.comparing;

import dev.baton.controller.model.Snapshot;
import dev.baton.controller.model.desired.Limits;
import dev.baton.controller.model.member.Annotation;
import dev.baton.controller.model.member.Member;
import dev.baton.controller.model.member.PendingResize;
import dev.baton.controller.model.member.Sizing;
import dev.baton.controller.plan.action.Action;
import dev.baton.controller.plan.action.Proposal;
import dev.baton.controller.plan.action.Reason;
import dev.baton.controller.plan.action.Step;
import dev.baton.controller.plan.query.Canary;
import dev.baton.controller.plan.query.Forks;
import dev.baton.controller.plan.query.Ways;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;

/**
 * Gives running pods another processor and memory. A replica is the canary, and then all the rest go at once, since no
 * server stops. A smaller memory limit is asked for only after {@code maxmemory} has come down; a larger one is in force
 * before {@code maxmemory} follows it. A pod that Kubernetes does not resize is left to {@link Roll}.
 */
public record Resizes(Snapshot snapshot, Consumer<Proposal> out) implements Step {
    @Override
    public void propose() {
        List<Member> due = snapshot.members()
                .filter(member -> member.isUp() && !member.isStopping() && Ways.awaitsResize(snapshot, member))
                .sorted(comparing((Member member) -> snapshot.shardOf(member).isPrimary(member))
                        .thenComparing(member -> !snapshot.serves(member)))
                .toList();
        if (due.isEmpty() || !snapshot.revisions().stored().containsKey(snapshot.target())) {
            return;
        }
        boolean mayAsk =
                snapshot.specError().isEmpty() && RollGate.hold(snapshot).isEmpty();
        boolean mayBegin = !leavesTheCanaryToTheRoll();
        long room = snapshot.desired()
                .settings()
                .maxmemory(snapshot.desired().revision().serverLimits());
        for (Member member : due) {
            Optional<PendingResize> noted = member.recorded(Annotation.RESIZE);
            PendingResize next = new PendingResize(snapshot.target(), fits(member, room), room);
            // One that has been asked for is seen through, whatever the spec has become.
            if (noted.filter(PendingResize::asked).isPresent()) {
                out.accept(follow(member, noted.get().revision()));
            } else if (mayAsk
                    && (mayBegin || Canary.isOnTarget(snapshot, member))
                    && !noted.equals(Optional.of(next))) {
                out.accept(new Action.Resize(member, next, Ways.why(snapshot, member)));
            }
        }
    }

    // Or a size that no node has would be tried on every pod in turn.
    private boolean leavesTheCanaryToTheRoll() {
        return Canary.isNeeded(snapshot)
                && snapshot.members()
                        .filter(member -> member.has(Annotation.NEEDS_NEW_POD) && snapshot.isOutdated(member))
                        .anyMatch(member -> !snapshot.shardOf(member).isPrimary(member)
                                || snapshot.shardOf(member).members().size() == 1);
    }

    private boolean fits(Member member, long room) {
        Limits wanted = snapshot.desired().revision().serverLimits();
        long maxmemory = member.answer().usage().maxBytes();
        return wanted.memory().orElse(Long.MAX_VALUE) >= Forks.limit(member) || (maxmemory > 0 && maxmemory <= room);
    }

    private Proposal follow(Member member, String revision) {
        return switch (member.pod().orElseThrow().sizing()) {
            case Sizing.InForce done -> new Action.EndChange(member, revision, Optional.empty());
            case Sizing.UnderWay slow -> Reason.CONVERGING.at(member, "waiting for the kubelet to resize " + member);
            case Sizing.Blocked(String why) ->
                new Action.Annotate(
                        member,
                        Annotation.NEEDS_NEW_POD.to("its node does not resize it (" + why + ")"),
                        member + " needs a new pod");
        };
    }
}
