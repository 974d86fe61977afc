package dev.baton.controller.plan.steps.health;

import static java.util.stream.Collectors.joining;

import dev.baton.controller.model.Snapshot;
import dev.baton.controller.model.Timings;
import dev.baton.controller.model.member.Member;
import dev.baton.controller.model.member.MemberPod;
import dev.baton.controller.model.server.ClusterNode;
import dev.baton.controller.model.server.Replication;
import dev.baton.controller.model.server.Server;
import dev.baton.controller.model.topology.Gossip;
import dev.baton.controller.model.topology.Shard;
import dev.baton.controller.plan.action.Proposal;
import dev.baton.controller.plan.action.Reason;
import dev.baton.controller.plan.action.Step;
import dev.baton.controller.plan.action.Wait;
import dev.baton.controller.plan.query.Canary;
import dev.baton.controller.plan.query.Disks;
import dev.baton.controller.plan.query.Doubts;
import dev.baton.controller.plan.query.Reachability;
import dev.baton.controller.plan.query.Ways;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;

/**
 * Proposes nothing: it names whatever is not yet healthy, so that a plan with no waits means a cluster that is Ready.
 */
public record AwaitHealth(Snapshot snapshot, Consumer<Proposal> out) implements Step {

    @Override
    public void propose() {
        List<Wait> waits = new ArrayList<>();
        snapshot.specError().map(Reason.INVALID_SPEC::inCluster).ifPresent(waits::add);
        for (Shard shard : snapshot.shards()) {
            ownership(shard).ifPresent(waits::add);
            for (Member member : shard.all()) {
                if (!member.isRetired() || member.pod().isPresent()) {
                    needsPerson(member).or(() -> needsTime(shard, member)).ifPresent(waits::add);
                }
            }
        }
        if (waits.isEmpty()) {
            disagreement()
                    .or(() -> unless(
                                    !Reachability.seedRefuses(snapshot, Timings.FIRST_POD_IS_ROUTED),
                                    "waiting for the nodes to route "
                                            + snapshot.cluster().service())
                            .map(Reason.CONVERGING::inCluster))
                    .ifPresent(waits::add);
        }
        waits.forEach(out);
    }

    private static Optional<Wait> ownership(Shard shard) {
        if (shard.claims().size() > 1) {
            String claims = shard.claims().stream()
                    .map(claim -> "node " + claim.id() + " owns " + claim.slots())
                    .collect(joining(", "));
            return Optional.of(Reason.TOPOLOGY_UNCLEAR.inShard(
                    shard.index(),
                    "it has several primaries (" + claims
                            + "), so Baton changes no role. Move the slots to one of them"));
        }

        return Optional.empty();
    }

    private Optional<Wait> needsPerson(Member member) {
        int shard = member.shard();
        if (member.server() instanceof Server.Silent silent && silent.kind() == Server.Silence.COMMAND_REFUSED) {
            return Optional.of(Wait.refused(member, silent.detail()));
        }
        Optional<String> refusal =
                member.up().flatMap(up -> up.access().refusals().stream().findFirst());
        if (refusal.isPresent()) {
            return Optional.of(Wait.refused(member, refusal.get()));
        }
        if (member.pod()
                .flatMap(MemberPod::deadline)
                .filter(deadline -> snapshot.hasPassed(Timings.POD_OVERDUE, deadline))
                .isPresent()) {
            return Optional.of(Reason.POD_STUCK.inShard(
                    shard,
                    "pod " + member
                            + " is past its grace period, and Baton never force-deletes a pod. Bring its node back,"
                            + " or delete the Node once you know that it is off"));
        }
        if (member.canLinger()
                && member.isStopping()
                && member.podIs(pod -> pod.location().lost())) {
            return Optional.of(
                    Reason.POD_STUCK.inShard(
                            shard,
                            "pod " + member
                                    + " is stopping on a lost node, and Baton never force-deletes a pod. Bring its node back, or delete the Node once you know that it is off"));
        }
        return onlyCopyOutOfReach(member)
                .or(() -> cannotStart(member))
                .or(() -> diverged(member))
                .or(() -> Disks.failure(snapshot, member));
    }

    // The roll is about to replace an outdated one, and its successor syncs in full.
    private Optional<Wait> diverged(Member member) {
        return member.serverIs(up -> up.hasGap(Replication.Gap.DIVERGED))
                        && !snapshot.isOutdated(member)
                        && !member.isStopping()
                ? Optional.of(
                        Reason.REPLICA_DIVERGED.at(
                                member,
                                "replica " + member
                                        + " has failed to apply writes from its primary (unexpected_error_replies), so it takes no hand-over. Its log names the command. If its image or modules lack that, revert the spec; otherwise change restartedAt, and it syncs anew"))
                : Optional.empty();
    }

    // With no server up that could inherit, no repair is proposed
    // for a rule to hold back, so no rule says what is at stake.
    private Optional<Wait> onlyCopyOutOfReach(Member member) {
        Shard shard = snapshot.shardOf(member);
        if (!member.mayHideData()
                || member.isStopping()
                || shard.all().stream().anyMatch(other -> other.isUp() && !snapshot.followsAnotherShard(other))) {
            return Optional.empty();
        }
        if (member.isSilent(Server.Silence.NO_ANSWER) && member.isUnreadyFor(Timings.POD_OVERDUE, snapshot.now())) {
            return Optional.of(Reason.POD_STUCK.inShard(
                    shard.index(),
                    "pod " + member + " does not answer, and may hold the only copy. Bring it back"
                            + Doubts.GIVING_UP));
        }
        boolean volumeStaysClosed = member.volume().isPresent()
                && member.trouble().isPresent()
                && !snapshot.isOutdated(member)
                && !shard.lastSeen().slots().isEmpty();
        return volumeStaysClosed ? Optional.of(Doubts.awaitVolume(shard.index(), member)) : Optional.empty();
    }

    private Optional<Wait> cannotStart(Member member) {
        // An outdated pod's trouble is not the spec's: the roll is about to replace it.
        return member.pod()
                .filter(pod -> !pod.terminating() && !(pod.ready() && member.isUp()) && !pod.mayGetNode(snapshot.now()))
                .flatMap(MemberPod::troubleInFull)
                .filter(trouble -> !snapshot.isOutdated(member)
                        || Canary.isNeeded(snapshot)
                        || (snapshot.hasWrongVolume(member)
                                && snapshot.shardOf(member).primary().isEmpty()))
                .map(trouble -> Reason.POD_STUCK.at(
                        member,
                        "pod " + member + " cannot start (" + trouble + "). Remove the cause, or revert the spec"));
    }

    private Optional<Wait> needsTime(Shard shard, Member member) {
        // Any other replica may lag under load, which must not make Ready come and go.
        boolean justSynced = member.serverIs(up -> up.hasGap(Replication.Gap.NO_STREAM_YET));
        Reason reason =
                !member.isUp() && member.podIs(MemberPod::isDelayed) ? Reason.POD_DELAYED : Reason.MEMBER_NOT_SERVING;
        return (justSynced ? shard.whyNotSynced(member) : shard.whyNotServing(member))
                .or(() -> unless(member.isReady(), "its pod is not ready yet"))
                .or(() -> Reachability.whyRefusing(member))
                .or(() -> unless(snapshot.hasAcl(member), "loading the ACL"))
                .or(() -> unless(member.isRetired() || member.isListed(), "its Service does not list it yet"))
                .or(() -> snapshot.isOutdated(member)
                        ? Optional.of("its turn to " + Ways.of(snapshot, member).words() + " is still to come")
                        : Optional.empty())
                .map(why -> reason.inShard(shard.index(), "waiting for " + member + " (" + why + ")"));
    }

    // cluster_state is no proof of health: servers that have lost each other report "ok" for seconds.
    private Optional<Wait> disagreement() {
        List<Member> members = snapshot.members().filter(Member::isUp).toList();
        for (Gossip view : Gossip.among(members)) {
            for (Member other : members) {
                ClusterNode truth = other.answer().self();
                boolean agrees = view.of(truth.id())
                        .filter(seen -> seen.follows().equals(truth.follows())
                                && seen.slots().equals(truth.slots()))
                        .isPresent();
                if (!agrees) {
                    return Optional.of(
                            Reason.CONVERGING.inCluster("waiting for every server to learn the others' roles"));
                }
            }
        }
        return Optional.empty();
    }

    private static Optional<String> unless(boolean fine, String why) {
        return fine ? Optional.empty() : Optional.of(why);
    }
}
