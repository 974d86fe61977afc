package dev.baton.controller.plan.steps.roll;

import static java.util.Comparator.comparing;
import static java.util.function.Predicate.not;

import dev.baton.controller.model.Snapshot;
import dev.baton.controller.model.Timings;
import dev.baton.controller.model.member.Annotation;
import dev.baton.controller.model.member.Member;
import dev.baton.controller.model.member.MemberPod;
import dev.baton.controller.model.server.Server;
import dev.baton.controller.model.topology.Shard;
import dev.baton.controller.plan.action.Action;
import dev.baton.controller.plan.action.Proposal;
import dev.baton.controller.plan.action.Step;
import dev.baton.controller.plan.query.Canary;
import dev.baton.controller.plan.query.Forks;
import dev.baton.controller.plan.query.LostNodes;
import dev.baton.controller.plan.query.NextPod;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;

/** Keeps each shard at its size: adds members that it lacks, and retires those that it has to spare. */
public record ScaleReplicas(Snapshot snapshot, Consumer<Proposal> out) implements Step {

    /** Why such a member is retired. */
    public static final String WRONG_VOLUME = "persistence has changed";
    // If Kubernetes refuses pods, that shows before a large cluster has taken hundreds of addresses.
    private static final int WITHOUT_PODS = 20;

    @Override
    public void propose() {
        long room = WITHOUT_PODS
                - snapshot.members().filter(member -> member.pod().isEmpty()).count();

        for (Shard shard : snapshot.shards()) {
            if (snapshot.isSpare(shard)) {
                shard.members().forEach(member -> out.accept(new Action.Retire(member, "its shard is removed")));
            } else {

                int lacking = room > 0 ? lacking(shard) : 0;
                room -= Math.max(0, lacking);
                if (lacking > 0) {
                    String revision = Canary.safeRevision(snapshot);
                    MemberIndexes.free(snapshot, shard, lacking)
                            .forEach(id -> out.accept(new Action.AddMember(id, revision, false)));
                }
                spare(snapshot, shard)
                        .filter(not(shard::isPrimary))
                        .ifPresent(member -> out.accept(new Action.Retire(member, whySpare(member))));
            }
            // Only one goes in a pass, and the disruption budget may refuse a ready one for as long as another is
            // there.
            shard.all().stream()
                    .filter(Member::isRetired)
                    .sorted(comparing(Member::isReady))
                    .forEach(member -> finishRetiring(member).ifPresent(out));
        }
    }

    private int lacking(Shard shard) {
        boolean hasNoSlots =
                shard.claims().isEmpty() && shard.lastSeen().slots().isEmpty();
        if ((hasNoSlots && shard.index() >= snapshot.desired().shards())
                || (shard.vacant() && !snapshot.canMigrateSlots())) {
            return 0;
        }
        List<Member> members = shard.members();
        int lacking = snapshot.desired().membersPerShard() - members.size();
        // Nodes that are being emptied must leave a primary, and the replicas without which it refuses writes.
        long staying = members.stream().filter(member -> !isLeaving(member)).count();
        return lacking == 0 && !shard.vacant() && staying < snapshot.desired().writeQuorum() ? 1 : lacking;
    }

    /**
     * The member that a shard which is over its size can best do without. A client can fail a call on an address that
     * leaves, so the primary that clients knew before a roll is restarted, never replaced. A shard that is to shrink
     * therefore does so first, and a surge never borrows one of its own members.
     */
    public static Optional<Member> spare(Snapshot snapshot, Shard shard) {
        List<Member> members = shard.members();
        boolean surging = Forks.needSurge(snapshot, shard)
                && members.stream().anyMatch(Member::isTemporary)
                && members.stream()
                        .filter(snapshot::isOutdated)
                        .anyMatch(member -> !member.isTemporary() && !isLeaving(member))
                && members.stream().noneMatch(snapshot::hasWrongVolume);
        if (members.size() <= snapshot.desired().membersPerShard() + (surging ? 1 : 0)) {
            return Optional.empty();
        }
        return members.stream()
                .max(comparing((Member member) -> givesWayToTheTemporary(snapshot, shard, member))
                        .thenComparing(ScaleReplicas::isLeaving)
                        .thenComparing(member -> snapshot.hasWrongVolume(member) && !shard.isPrimary(member))
                        .thenComparing(snapshot::hasWrongVolume)
                        .thenComparing(Member::isTemporary)
                        .thenComparing(member -> !isWorthKeeping(snapshot, shard, member))
                        .thenComparing(snapshot::isOutdated)
                        .thenComparing(member -> !shard.serves(member))
                        .thenComparingLong(member -> MemberIndexes.inZoneOf(snapshot, member))
                        .thenComparing(Member::id));
    }

    // No replica is retired while the leader's pod is unready, so one that stays unready must be the one to go.
    // The exception is a replica that does not serve: it can be retired, and the hand-over would wait for it.
    private static boolean isWorthKeeping(Snapshot snapshot, Shard shard, Member member) {
        return shard.leader().filter(member::is).isPresent()
                && !(snapshot.isOutdated(member)
                        && member.isUnreadyFor(Timings.GETTING_READY, snapshot.now())
                        && shard.membersBeside(member).stream().allMatch(shard::serves));
    }

    // It cannot start again, as when its volume is where the new revision may not run.
    private static boolean givesWayToTheTemporary(Snapshot snapshot, Shard shard, Member member) {
        return !member.isTemporary()
                && member.trouble().isPresent()
                && member.isUnreadyFor(Timings.NEW_NODE, snapshot.now())
                && shard.primary().isPresent()
                && shard.members().stream().anyMatch(other -> other.isTemporary() && shard.serves(other));
    }

    // A lone member with a volume comes back on it. Without one, its copy would go with its pod.
    static boolean isLeaving(Member member) {
        return member.isOnLeavingNode()
                || (member.canLinger()
                        && member.isStopping()
                        && member.volume().isEmpty()
                        && member.serverIs(Server.Up::ownsSlots));
    }

    private String whySpare(Member member) {
        if (snapshot.hasWrongVolume(member)) {
            return WRONG_VOLUME;
        }
        if (member.isOnLeavingNode()) {
            return "its node is being emptied";
        }
        return member.isTemporary() ? "it was added for the roll" : "the shard has a member to spare";
    }

    private boolean wouldComeBackTheSame(Member member) {
        return member.runs(NextPod.revision(snapshot, member)) && !member.has(Annotation.RESIZE);
    }

    private Optional<Action> finishRetiring(Member member) {
        if (member.address().isPresent() && !member.has(Annotation.RETIRED)) {
            return Optional.of(new Action.Retire(member, "its volume is retired"));
        }
        boolean needed = LostNodes.mustReturn(snapshot.shardOf(member), member)
                && (!Roll.isStuck(snapshot, member) || wouldComeBackTheSame(member));
        return member.podIs(not(MemberPod::terminating)) && !needed
                ? Optional.of(new Action.DeletePod(member, "it is retired"))
                : Optional.empty();
    }
}
