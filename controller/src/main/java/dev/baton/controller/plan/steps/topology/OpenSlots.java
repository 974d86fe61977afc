package dev.baton.controller.plan.steps.topology;

import dev.baton.controller.model.Snapshot;
import dev.baton.controller.model.member.Member;
import dev.baton.controller.plan.action.Action;
import dev.baton.controller.plan.action.Proposal;
import dev.baton.controller.plan.action.Reason;
import dev.baton.controller.plan.action.Step;
import java.util.List;
import java.util.function.Consumer;

/**
 * Finishes slots that were left half-migrated, in the direction that they were going. Merely clearing the marks would
 * hide the keys that have already moved.
 */
public record OpenSlots(Snapshot snapshot, Consumer<Proposal> out) implements Step {
    @Override
    public void propose() {
        List<Member> leaders = snapshot.shards().stream()
                .flatMap(shard -> shard.leader().stream())
                .toList();
        leaders.stream()
                .flatMap(member -> member.answer().transfers().marked().map(slot -> repair(leaders, member, slot)))
                .distinct()
                .forEach(out);
    }

    private static Proposal repair(List<Member> leaders, Member marked, int slot) {
        List<Member> owners = leaders.stream()
                .filter(member -> member.serverIs(up -> up.self().slots().contains(slot)))
                .toList();
        if (owners.size() != 1) {
            return Reason.CONVERGING.at(marked, "half-migrated slot " + slot + " waits for one owner");
        }
        Member owner = owners.getFirst();
        String goesTo = owner.answer().transfers().exporting().get(slot);
        List<Member> takers = leaders.stream()
                .filter(member -> !member.is(owner)
                        && member.serverIs(up -> up.transfers().importing().contains(slot)
                                || up.id().equals(goesTo)))
                .toList();
        if (takers.isEmpty() && goesTo == null) {
            // The slot has changed hands, and this mark is all that is left of it.
            return new Action.CloseSlot(marked, slot);
        }
        if (takers.size() == 1
                && (goesTo == null || takers.getFirst().serverIs(up -> up.id().equals(goesTo)))) {
            return new Action.FinishSlot(owner, takers.getFirst(), slot);
        }
        return Reason.TOPOLOGY_UNCLEAR.at(
                owner,
                "slot " + slot
                        + " is half-migrated, but not to exactly one primary that answers. Bring that one back, or settle the slot with CLUSTER SETSLOT");
    }
}
