package dev.baton.controller.plan.steps.topology;

import dev.baton.controller.model.Snapshot;
import dev.baton.controller.model.member.Annotation;
import dev.baton.controller.model.member.Member;
import dev.baton.controller.model.member.RoleLabel;
import dev.baton.controller.model.server.Replication;
import dev.baton.controller.model.server.Server;
import dev.baton.controller.model.topology.Shard;
import dev.baton.controller.plan.action.Action;
import dev.baton.controller.plan.action.Proposal;
import dev.baton.controller.plan.action.Step;
import java.util.Optional;
import java.util.function.Consumer;

/** In a cluster of one shard, labels the primary's pod and those of its synced replicas, for the Services that select them. */
public record RoleLabels(Snapshot snapshot, Consumer<Proposal> out) implements Step {

    @Override
    public void propose() {
        Shard shard = snapshot.shard(0);
        boolean single = snapshot.desired().shards() == 1;
        // With no primary, the labels say who was in sync with the last one.
        if (single && shard.primary().isEmpty()) {
            return;
        }
        snapshot.everyMember().filter(member -> member.pod().isPresent()).forEach(member -> {
            Optional<RoleLabel> due = single && member.shard() == 0 ? due(shard, member) : Optional.empty();
            if (!due.equals(member.recorded(Annotation.ROLE))) {
                out.accept(new Action.Annotate(
                        member,
                        new Annotation.Change(Annotation.ROLE, due),
                        due.map(role -> "labelling " + member + " as a " + role)
                                .orElse("taking the role's label off " + member)));
            }
        });
    }

    private static Optional<RoleLabel> due(Shard shard, Member member) {
        if (shard.isPrimary(member)) {
            return Optional.of(RoleLabel.PRIMARY)
                    .filter(any -> Terms.uncopied(member).isEmpty() || member.isLabelled(RoleLabel.PRIMARY));
        }
        // One lost reply, or a stop that has begun, says nothing of its link.
        boolean linked = member.isUp()
                ? member.serverIs(up -> up.replication().link() == Replication.Link.UP
                        && up.isReplicaOf(shard.owner().orElseThrow().id())
                        && !up.hasDiverged())
                : member.isSilent(Server.Silence.NO_ANSWER) && member.isReady() && member.isLabelled(RoleLabel.REPLICA);
        return Optional.of(RoleLabel.REPLICA).filter(any -> linked);
    }
}
