package dev.baton.controller.plan;

import dev.baton.controller.model.Member;
import dev.baton.controller.model.MemberPod;
import dev.baton.controller.model.Snapshot;
import java.time.Duration;
import java.util.List;
import java.util.Optional;

/**
 * Notes when a member's Service began to list its pod, because clients can reach it only a while after that.
 *
 * <p>The note also makes the kubelet probe the pod at once. It can lose a new container's first probe to a race of its
 * own, and would then wait a whole period.
 */
final class Routes implements Step {
    // By default kube-proxy takes up changes once a second. Until then the address leads to the former pod's IP.
    private static final Duration PROXIES_CATCH_UP = Duration.ofMillis(1500);

    @Override
    public List<Move> propose(Snapshot snapshot) {
        return snapshot.members()
                .filter(Member::isListed)
                .filter(member -> member.podIs(pod -> pod.stage() == MemberPod.Stage.RUNNING
                        && pod.notes().listedAt().isEmpty()))
                .<Move>map(member -> new Action.NoteListed(member, snapshot.now()))
                .toList();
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
