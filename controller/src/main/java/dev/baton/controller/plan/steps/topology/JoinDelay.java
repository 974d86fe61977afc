package dev.baton.controller.plan.steps.topology;

import dev.baton.controller.model.Snapshot;
import dev.baton.controller.model.Timings;
import dev.baton.controller.model.member.Member;
import dev.baton.controller.model.member.MemberId;
import dev.baton.controller.model.member.MemberPod;
import dev.baton.controller.model.topology.Gossip;
import dev.baton.controller.model.topology.Shard;
import dev.baton.controller.plan.action.Reason;
import dev.baton.controller.plan.action.Wait;
import dev.baton.controller.plan.query.Newcomers;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * A blank server is not introduced while the others still list a server that Baton has taken down. Gossip carries only
 * pod IPs, so the newcomer would give clients an address at which nothing answers. Lettuce waits 10 s for it, then
 * adopts a map that is as old, and fails the calls to any primary that this map lacks.
 */
record JoinDelay(Snapshot snapshot) {

    /** The members that are to meet nobody in this pass, and why. */
    Map<MemberId, Wait> held(List<Member> staying, List<Gossip> views) {
        List<Member> newcomers =
                staying.stream().filter(member -> mayWait(member)).toList();
        Optional<Member> away = newcomers.isEmpty() ? Optional.empty() : awaited(views);
        if (away.isEmpty()) {
            return Map.of();
        }
        Map<MemberId, Wait> held = new LinkedHashMap<>();
        for (Member newcomer : newcomers) {
            String why = newcomer + " joins once the former server of " + away.get() + " is forgotten or back";
            held.put(newcomer.id(), Reason.CONVERGING.at(newcomer, why));
        }
        return held;
    }

    private boolean mayWait(Member member) {
        return Newcomers.hasMetNobody(member)
                && member.podIs(pod -> !snapshot.hasPassed(
                        pod.stage() == MemberPod.Stage.RUNNING ? Timings.JOIN_DELAY : Timings.JOIN_DELAY_FROM_CREATION,
                        pod.since()))
                && isInNoHurry(snapshot.shardOf(member));
    }

    private static boolean isInNoHurry(Shard shard) {
        return shard.vacant()
                || shard.primaryIs(primary -> primary.podIs(pod -> !pod.terminating() && !pod.nodeLeaving()));
    }

    /** A member that Baton has taken down, and whose server has been neither forgotten nor heard from again. */
    private Optional<Member> awaited(List<Gossip> views) {
        return snapshot.everyMember()
                .filter(member -> member.isRestarting() || member.isRetired())
                .filter(member -> views.stream()
                        .flatMap(view -> view.nodes().values().stream())
                        .anyMatch(node -> member.hasAddress(node.address()) && !staysAs(member, node.id())))
                .findFirst();
    }

    private static boolean staysAs(Member member, String nodeId) {
        return member.serverIs(up -> up.id().equals(nodeId)) && !member.isRetired() && !member.isStopping();
    }
}
