package dev.baton.controller.plan.steps.topology;

import dev.baton.controller.model.Snapshot;
import dev.baton.controller.model.Timings;
import dev.baton.controller.model.member.Member;
import dev.baton.controller.model.server.ClusterNode;
import dev.baton.controller.model.server.Server;
import dev.baton.controller.model.topology.Gossip;
import dev.baton.controller.plan.action.Action.RaiseEpoch;
import dev.baton.controller.plan.action.Proposal;
import dev.baton.controller.plan.action.Step;
import java.util.List;
import java.util.function.Consumer;

/**
 * Frees a server that takes a replica for a primary, and would do so for ever.
 *
 * <p>A blank server can have a higher epoch than the primary that it goes on to follow. If a peer gets its last message
 * as a primary after its first as a replica, Valkey ignores all later ones as stale, until that primary's epoch rises.
 */
public record StaleRoles(Snapshot snapshot, Consumer<Proposal> out) implements Step {

    @Override
    public void propose() {
        List<Gossip> views = Gossip.among(snapshot.members().toList());
        snapshot.primaries()
                .filter(primary -> snapshot.shardOf(primary).membersBeside(primary).stream()
                        .filter(Member::isUp)
                        .anyMatch(replica -> isMistaken(views, replica, primary)))
                .findFirst()
                .map(RaiseEpoch::new)
                .ifPresent(out);
    }

    private boolean isMistaken(List<Gossip> views, Member replica, Member primary) {
        ClusterNode owner = primary.answer().self();
        Server.Up server = replica.answer();
        return server.isReplicaOf(owner.id())
                && snapshot.hasPassed(Timings.GOSSIP, replica.readySince().orElse(snapshot.now()))
                && views.stream()
                        .flatMap(view -> view.of(server.id()).stream())
                        .anyMatch(seen -> seen.role() == ClusterNode.Role.PRIMARY
                                && !seen.ownsSlots()
                                && seen.epoch() > owner.epoch());
    }
}
