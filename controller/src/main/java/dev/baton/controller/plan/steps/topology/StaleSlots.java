package dev.baton.controller.plan.steps.topology;

import dev.baton.controller.model.Snapshot;
import dev.baton.controller.model.member.Member;
import dev.baton.controller.model.server.ClusterNode;
import dev.baton.controller.model.server.Slots;
import dev.baton.controller.model.topology.Shard;
import dev.baton.controller.plan.action.Action;
import dev.baton.controller.plan.action.Proposal;
import dev.baton.controller.plan.action.Step;
import java.util.function.Consumer;

/**
 * Corrects a map that gives a lost primary slots which are known to have left it. With their new owner away too,
 * gossip would not, and the replica that took over would claim them and make that owner drop their keys.
 */
public record StaleSlots(Snapshot snapshot, Consumer<Proposal> out) implements Step {
    @Override
    public void propose() {
        snapshot.withoutPrimary().forEach(lost -> lost.claims().forEach(claim -> correct(lost, claim)));
    }

    private void correct(Shard lost, ClusterNode claim) {
        Slots moved = Slots.union(snapshot.shards().stream()
                .filter(other -> other != lost)
                .map(other -> other.slotsSince(claim).minus(other.primary().isPresent() ? other.slots() : Slots.NONE)));
        for (Member member : snapshot.everyMember()
                .filter(it -> it.serverIs(up -> !up.id().equals(claim.id())))
                .toList()) {
            Slots stale = member.answer()
                    .peer(claim.id())
                    .map(node -> node.slots().within(moved).plus(lost.disowned(node)))
                    .orElse(Slots.NONE);
            if (!stale.isEmpty()) {
                out.accept(new Action.ForgetSlots(member, stale));
            }
        }
    }
}
