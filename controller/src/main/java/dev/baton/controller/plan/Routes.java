package dev.baton.controller.plan;

import dev.baton.controller.model.ClusterNode;
import dev.baton.controller.model.Member;
import dev.baton.controller.model.MemberPod;
import dev.baton.controller.model.Replication;
import dev.baton.controller.model.Server;
import dev.baton.controller.model.Snapshot;
import dev.baton.controller.plan.Action.NoteListed;
import dev.baton.controller.plan.Action.Route;
import dev.baton.controller.plan.Action.Withdraw;
import java.time.Duration;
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
final class Routes implements Step {
    // By default kube-proxy takes up changes once a second.
    private static final Duration PROXIES_CATCH_UP = Duration.ofMillis(1500);

    @Override
    public List<Move> propose(Snapshot snapshot) {
        return snapshot.members()
                .<Move>flatMap(
                        member -> routeOrWithdraw(snapshot, member).or(() -> noteListing(snapshot, member)).stream())
                .toList();
    }

    private static Optional<Action> routeOrWithdraw(Snapshot snapshot, Member member) {
        if (!member.isUp()) {
            return Optional.empty();
        }
        boolean routed = member.podIs(pod -> pod.notes().routed());
        if (member.podIs(MemberPod::terminating) && !isStillNeeded(member.up().orElseThrow())) {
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
        return due ? Optional.of(new NoteListed(member, snapshot.now())) : Optional.empty();
    }

    /** Why clients may not reach a member at its address; empty if they can. */
    static Optional<String> whyUnreachable(Snapshot snapshot, Member member) {
        if (!member.isListed()) {
            return Optional.of("its Service does not list it yet");
        }
        boolean routed = member.pod()
                .flatMap(pod -> pod.notes().listedAt())
                .filter(since -> snapshot.hasPassed(PROXIES_CATCH_UP, since))
                .isPresent();
        return routed ? Optional.empty() : Optional.of("the nodes may not route its address yet");
    }

    /** A blank server that was alone for 2 s answers CLUSTERDOWN for up to 5 s more, unless it becomes a replica. */
    static Optional<String> whyRefusing(Member member) {
        return member.serverIs(up -> up.vitals().takesRequests())
                ? Optional.empty()
                : Optional.of("it answers CLUSTERDOWN");
    }
}
