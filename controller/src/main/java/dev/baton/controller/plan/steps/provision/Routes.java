package dev.baton.controller.plan.steps.provision;

import dev.baton.controller.model.Snapshot;
import dev.baton.controller.model.member.Annotation;
import dev.baton.controller.model.member.Member;
import dev.baton.controller.model.member.MemberPod;
import dev.baton.controller.model.server.Replication;
import dev.baton.controller.model.server.Server;
import dev.baton.controller.plan.action.Action;
import dev.baton.controller.plan.action.Proposal;
import dev.baton.controller.plan.action.Step;
import dev.baton.controller.plan.query.HeldStarts;
import java.util.Optional;
import java.util.function.Consumer;

/**
 * Decides when a member's Service leads to its pod. Clients get over a refused connection at once, so that is what they
 * meet while the pod has nothing better to offer:
 *
 * <ul>
 *   <li>A blank server would answer CLUSTERDOWN. It is routed once it can redirect to its shard's primary.
 *   <li>A pod that has ended would answer nothing, for a client's whole connect timeout, and Kubernetes lists it for a
 *       moment longer. So a stop script ends by asking for its pod to be withdrawn, and waits for that.
 *   <li>While a start script reports, what listens has no data and is in no cluster.
 * </ul>
 */
public record Routes(Snapshot snapshot, Consumer<Proposal> out) implements Step {

    @Override
    public void propose() {
        snapshot.members()
                .forEach(member ->
                        routeOrWithdraw(member).or(() -> noteListing(member)).ifPresent(out));
    }

    private Optional<Action> routeOrWithdraw(Member member) {
        boolean routed = member.podIs(MemberPod::routed);
        // It is put back as it is released, in case the operator is gone when it starts.
        if (HeldStarts.isReleased(member)) {
            return routed ? Optional.empty() : Optional.of(new Action.Route(member));
        }
        if (!member.isUp()) {
            return routed && member.held().isPresent() ? Optional.of(new Action.Withdraw(member)) : Optional.empty();
        }
        if (member.isStopping() && !isStillNeeded(member)) {
            return routed ? Optional.of(new Action.Withdraw(member)) : Optional.empty();
        }
        return routed || wouldRefuseItsShardsKeys(member) ? Optional.empty() : Optional.of(new Action.Route(member));
    }

    // A restarted primary's start script looks for its successor at its replicas' Services.
    private static boolean isStillNeeded(Member member) {
        Server.Up server = member.answer();
        // The roll has waited for the clients already. In any other stop the script does, and says when they have left.
        boolean dismissed = member.isRestarting() || server.vitals().dismissed();
        boolean lostItsPrimary = server.hasLiveCopy() && server.replication().link() != Replication.Link.UP;
        return server.isReplica() ? !dismissed || lostItsPrimary : server.ownsSlots();
    }

    // With no primary there is nothing to learn.
    private boolean wouldRefuseItsShardsKeys(Member member) {
        Server.Up server = member.answer();
        boolean blank = !server.isReplica() && !server.ownsSlots();
        return blank
                && snapshot.shardOf(member)
                        .primaryIs(
                                primary -> !server.knowsAsOwner(primary.answer().id()));
    }

    // Clients can reach it only a while after this. The note also makes the kubelet probe the pod at once: it can
    // lose a new container's first probe to a race of its own, and would then wait a whole period.
    private Optional<Action> noteListing(Member member) {
        boolean due = member.isListed()
                && member.podIs(pod -> pod.stage() == MemberPod.Stage.RUNNING && pod.routed())
                && !member.has(Annotation.LISTED_AT);
        Annotation.Change listed = Annotation.LISTED_AT.to(snapshot.now());
        return due
                ? Optional.of(new Action.Annotate(member, listed, "noting that its Service lists " + member))
                : Optional.empty();
    }
}
