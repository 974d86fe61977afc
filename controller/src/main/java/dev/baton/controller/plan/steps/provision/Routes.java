package dev.baton.controller.plan.steps.provision;

import dev.baton.controller.model.Snapshot;
import dev.baton.controller.model.member.Member;
import dev.baton.controller.model.member.MemberPod;
import dev.baton.controller.model.server.ClusterNode;
import dev.baton.controller.model.server.Replication;
import dev.baton.controller.model.server.Server;
import dev.baton.controller.plan.action.Action;
import dev.baton.controller.plan.action.Action.RecordListed;
import dev.baton.controller.plan.action.Action.Route;
import dev.baton.controller.plan.action.Action.Withdraw;
import dev.baton.controller.plan.action.Proposal;
import dev.baton.controller.plan.action.Step;
import java.util.List;
import java.util.Optional;

/**
 * Decides when a member's Service leads to its pod. Clients get over a refused connection at once, so that is what they
 * meet while the pod has nothing better to offer:
 *
 * <ul>
 *   <li>A blank server would answer CLUSTERDOWN. It is routed once it can redirect to its shard's primary.
 *   <li>A pod that has ended would answer nothing, for a client's whole connect timeout, and Kubernetes lists it for a
 *       moment longer. So a stop script ends by asking for its pod to be withdrawn, and waits for that.
 * </ul>
 */
public final class Routes implements Step {

    @Override
    public List<Proposal> propose(Snapshot snapshot) {
        return snapshot.members()
                .<Proposal>flatMap(
                        member -> routeOrWithdraw(snapshot, member).or(() -> noteListing(snapshot, member)).stream())
                .toList();
    }

    private static Optional<Action> routeOrWithdraw(Snapshot snapshot, Member member) {
        if (!member.isUp()) {
            return Optional.empty();
        }
        boolean routed = member.podIs(pod -> pod.notes().routed());
        if (member.isStopping() && !isStillNeeded(member.up().orElseThrow())) {
            return routed ? Optional.of(new Withdraw(member)) : Optional.empty();
        }
        return routed || wouldRefuseItsShardsKeys(snapshot, member) ? Optional.empty() : Optional.of(new Route(member));
    }

    // A restarted primary's start script looks for its replicas at their Services.
    private static boolean isStillNeeded(Server.Up server) {
        boolean lostItsPrimary = server.hasLiveCopy() && server.replication().link() != Replication.Link.UP;
        return server.isReplica()
                ? !server.vitals().dismissed() || lostItsPrimary
                : server.self().ownsSlots();
    }

    // With no primary there is nothing to learn, and a start script may be waiting to hear that this server is blank.
    private static boolean wouldRefuseItsShardsKeys(Snapshot snapshot, Member member) {
        Server.Up server = member.up().orElseThrow();
        return !server.isReplica()
                && !server.self().ownsSlots()
                && snapshot.shardOf(member)
                        .primary()
                        .flatMap(Member::up)
                        .filter(primary -> server.peer(primary.id())
                                .filter(ClusterNode::ownsSlots)
                                .isEmpty())
                        .isPresent();
    }

    // Clients can reach it only a while after this. The note also makes the kubelet probe the pod at once: it can
    // lose a new container's first probe to a race of its own, and would then wait a whole period.
    private static Optional<Action> noteListing(Snapshot snapshot, Member member) {
        boolean due = member.isListed()
                && member.podIs(pod -> pod.stage() == MemberPod.Stage.RUNNING
                        && pod.notes().listedAt().isEmpty());
        return due ? Optional.of(new RecordListed(member, snapshot.now())) : Optional.empty();
    }
}
