package dev.baton.controller.plan.steps.topology;

import static java.util.function.Predicate.not;
import static java.util.stream.Collectors.toSet;

import dev.baton.controller.model.Snapshot;
import dev.baton.controller.model.member.Annotation;
import dev.baton.controller.model.member.Member;
import dev.baton.controller.model.member.MemberId;
import dev.baton.controller.model.server.ClusterNode;
import dev.baton.controller.model.server.Server;
import dev.baton.controller.model.topology.Gossip;
import dev.baton.controller.model.topology.Shard;
import dev.baton.controller.plan.action.Action;
import dev.baton.controller.plan.action.Proposal;
import dev.baton.controller.plan.action.Step;
import dev.baton.controller.plan.action.Wait;
import dev.baton.controller.plan.query.LostNodes;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Predicate;

/** Makes the servers one cluster: each knows the others, follows its shard's leader, and knows nobody who is gone. */
public record Join(Snapshot snapshot, Consumer<Proposal> out) implements Step {
    @Override
    public void propose() {
        List<Member> answering = snapshot.everyMember().filter(Member::isUp).toList();
        // A stopping pod's IP is about to be someone else's, and one MEET to a stranger merges two clusters.
        List<Member> staying =
                answering.stream().filter(member -> !member.isStopping()).toList();
        List<Gossip> views = Gossip.among(staying);
        Map<MemberId, Wait> held = new JoinDelay(snapshot).held(staying, views);
        held.values().forEach(out);
        views.forEach(view -> meet(view, staying, held.keySet()));
        for (Shard shard : snapshot.shards()) {
            shard.primary().ifPresent(primary -> callSuccessors(shard, primary, staying, views));
            if (!snapshot.isSpare(shard)) {
                shard.leader().ifPresent(leader -> replicate(shard, leader));
            }
        }
        Set<String> alive =
                answering.stream().map(member -> member.answer().id()).collect(toSet());
        views.forEach(view -> forget(view, alive));
    }

    // Everyone meets everyone. Gossip would take seconds, and never heals a cluster whose addresses all changed.
    private void meet(Gossip view, List<Member> staying, Set<MemberId> held) {
        for (Member other : staying) {
            Optional<ClusterNode> known = view.of(other.answer().id());
            if (known.filter(ClusterNode::isConnected).isEmpty() && !held.contains(other.id())) {
                view.holders().stream()
                        .filter(member -> !held.contains(member.id()))
                        .filter(member -> !member.is(other) && (known.isEmpty() || mustReconnect(member, other)))
                        .forEach(member -> introduce(member, other).ifPresent(out));
            }
        }
    }

    // Nobody is sent to a stopping primary. If gossip cannot tell its next replica of it, as in a cluster of one shard,
    // it must call that replica itself, or stop with the only copy.
    private void callSuccessors(Shard shard, Member primary, List<Member> staying, List<Gossip> views) {
        String id = primary.answer().id();
        if (primary.isStopping() && views.stream().allMatch(view -> view.of(id).isEmpty())) {
            shard.membersBeside(primary).stream()
                    .filter(member -> staying.stream().anyMatch(member::is))
                    .forEach(member -> out.accept(new Action.Meet(primary, member)));
        }
    }

    // A MEET makes its receiver list the sender by pod IP until the next ping, which spoils a newcomer's map for
    // clients. So a server with slots does not call a stranger that has none: it is called.
    private static Optional<Action.Meet> introduce(Member member, Member other) {
        Server.Up caller = member.answer();
        Server.Up called = other.answer();
        if (!caller.ownsSlots()
                || called.ownsSlots()
                || caller.peer(called.id()).isPresent()) {
            return Optional.of(new Action.Meet(member, other));
        }
        boolean callsAnyway = called.peer(caller.id()).isEmpty();
        return callsAnyway ? Optional.empty() : Optional.of(new Action.Meet(other, member));
    }

    // A MEET from a known node makes a server drop its own link to it, so two that met each other would never stop. A
    // link in one direction is enough to mend the other.
    private static boolean mustReconnect(Member member, Member other) {
        Optional<ClusterNode> reverse = other.answer().peer(member.answer().id());
        return reverse.filter(not(ClusterNode::isConnected)).isPresent()
                && member.id().compareTo(other.id()) < 0;
    }

    private void replicate(Shard shard, Member leader) {
        Server.Up source = leader.answer();
        if (!source.access().acceptsReplicas()) {
            if (shard.vacant() && !leader.has(Annotation.LEADS)) {
                out.accept(
                        new Action.Annotate(leader, Annotation.LEADS.to("yes"), "forming the shard around " + leader));
            }
            return;
        }
        Predicate<ClusterNode> leads = it -> shard.vacant() ? it.role() == ClusterNode.Role.PRIMARY : it.ownsSlots();
        for (Member member : shard.membersBeside(leader)) {
            // A server that still claims slots steps down by itself when it hears of the higher epoch.
            if (member.serverIs(up -> !up.isReplicaOf(source.id())
                    && !up.ownsSlots()
                    && up.peer(source.id()).filter(leads).isPresent())) {
                out.accept(new Action.Replicate(member, leader));
            }
        }
    }

    private void forget(Gossip view, Set<String> alive) {
        for (ClusterNode node : view.nodes().values()) {
            if (!alive.contains(node.id())) {
                // One proposal is enough to be told why not.
                view.holders().stream()
                        .limit(LostNodes.isDead(snapshot, node) ? Long.MAX_VALUE : 1)
                        .forEach(member -> out.accept(new Action.Forget(member, node)));
            }
        }
    }
}
