package dev.baton.controller.plan.steps.topology;

import static java.util.function.Predicate.not;

import dev.baton.controller.model.Snapshot;
import dev.baton.controller.model.Timings;
import dev.baton.controller.model.member.Annotation;
import dev.baton.controller.model.member.Member;
import dev.baton.controller.model.member.MemberPod;
import dev.baton.controller.model.member.StartSignal;
import dev.baton.controller.model.server.ClusterNode;
import dev.baton.controller.model.server.HeldServer;
import dev.baton.controller.model.server.Server;
import dev.baton.controller.model.topology.Shard;
import dev.baton.controller.plan.action.Action;
import dev.baton.controller.plan.action.Proposal;
import dev.baton.controller.plan.action.Step;
import dev.baton.controller.plan.query.BestCopy;
import dev.baton.controller.plan.query.Doubts;
import dev.baton.controller.plan.query.HeldStarts;
import java.util.Optional;
import java.util.function.Consumer;

/**
 * Ends the wait of a restarted primary, whose start script holds it back until a replica has taken over.
 *
 * <ol>
 *   <li>Usually a replica is current, and {@link RestorePrimaries} promotes it. The script sees that by itself.
 *   <li>Otherwise the script is asked what its files hold.
 *   <li>If they are the {@link BestCopy}, it is released as the primary. If not, the best replica is promoted.
 *   <li>One that another has succeeded is released as that one's replica, unless its files are of the later epoch.
 * </ol>
 */
public record ReleaseStarts(Snapshot snapshot, Consumer<Proposal> out) implements Step {
    @Override
    public void propose() {
        snapshot.everyMember()
                .filter(member -> member.podIs(not(MemberPod::terminating)))
                .forEach(member -> next(member).ifPresent(out));
    }

    private Optional<Proposal> next(Member member) {
        if (!member.has(Annotation.START_SIGNAL)) {
            Annotation.Change ask = Annotation.START_SIGNAL.to(StartSignal.REPORT);
            return mayBeHeld(member)
                    ? Optional.of(new Action.Annotate(member, ask, "asking what the files of " + member + " hold"))
                    : Optional.empty();
        }
        if (member.isUp()) {
            return Optional.of(new Action.Annotate(member, Annotation.START_SIGNAL.removed(), member + " has started"));
        }
        return member.held().filter(report -> !HeldStarts.isReleased(member)).map(report -> release(member, report));
    }

    // A serving primary of an earlier epoch may be this member's predecessor, back with no witness left.
    private Proposal release(Member member, HeldServer report) {
        Shard shard = snapshot.shardOf(member);
        Optional<ClusterNode> successor = HeldStarts.successor(shard, report);
        boolean outranksIt = report.extent() != HeldServer.Extent.NONE
                && successor
                        .filter(node -> node.epoch() < report.self().epoch())
                        .isPresent();
        return outranksIt
                ? Doubts.awaitChoice(member, shard.primary().orElseThrow())
                : new Action.Release(member, new StartSignal(report.token(), successor));
    }

    private boolean mayBeHeld(Member member) {
        if (!member.isSilent(Server.Silence.NOT_LISTENING)) {
            return member.held().isPresent();
        }
        Shard shard = snapshot.shardOf(member);
        boolean lasting = member.isUnreadyFor(Timings.HELD, snapshot.now())
                && member.podIs(pod -> snapshot.hasPassed(Timings.HELD, pod.since()));
        boolean awaited =
                shard.primary().isEmpty() && HeldStarts.unheard(snapshot).isPresent();
        return lasting
                || awaited
                || (shard.primary().isEmpty()
                        && !shard.vacant()
                        && BestCopy.heir(snapshot, shard)
                                .filter(heir -> BestCopy.isCurrent(snapshot, heir))
                                .isEmpty());
    }
}
