package dev.baton.controller.plan.steps.roll;

import static java.util.Comparator.comparing;
import static java.util.function.Predicate.not;

import dev.baton.controller.model.Snapshot;
import dev.baton.controller.model.desired.Revisions;
import dev.baton.controller.model.member.Member;
import dev.baton.controller.model.member.MemberVolume;
import dev.baton.controller.model.topology.Shard;
import dev.baton.controller.plan.action.Action;
import dev.baton.controller.plan.action.Proposal;
import dev.baton.controller.plan.action.Step;
import dev.baton.controller.plan.query.Canary;
import dev.baton.controller.plan.query.Drain;
import dev.baton.controller.plan.query.Forks;
import dev.baton.controller.plan.query.Newcomers;
import dev.baton.controller.plan.query.Resharding;
import dev.baton.controller.plan.query.Way;
import dev.baton.controller.plan.query.Ways;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * Moves every pod to the target revision.
 *
 * <ol>
 *   <li>One replica goes first, as the {@link Canary}, and must sync. Until then nothing else is touched.
 *   <li>Then the other replicas go, one per shard at a time, in up to {@code maxConcurrentShards} shards.
 *   <li>A primary is never restarted. Once its replicas are up to date and synced it hands over ({@link HandOvers}),
 *       redirects clients until they have left ({@link Drain}), and then goes like any replica.
 * </ol>
 *
 * {@link RollGate} can hold all of this between any two steps. Each pod takes the cheapest {@link Way}: a restart in
 * place ({@link InPlaceRestarts}), a new pod, or a resize that needs neither step 2 nor 3 ({@link Resizes}). A surge
 * first adds a member to the shard, which hands back at the end if it has become the primary, and is then retired
 * ({@link ScaleReplicas}). A member with the wrong volume is retired instead, and the one that was added stays.
 *
 * <p>Nothing is remembered between passes: this proposes the next pod in each shard, and {@code SafetyRule} says which
 * of them may go now. So a second edit, a revert and a new operator all carry on from whatever they find.
 */
public record Roll(Snapshot snapshot, Consumer<Proposal> out) implements Step {

    @Override
    public void propose() {

        Revisions revisions = snapshot.revisions();
        if (!revisions.stored().containsKey(revisions.target())) {
            return;
        }
        if (Canary.hasProvenTarget(snapshot) && Downgrades.byCanary(snapshot).isEmpty()) {
            out.accept(new Action.Prove(revisions.target(), revisions.nextProof()));
        }
        if (snapshot.members().anyMatch(snapshot::awaitsRoll)) {
            RollGate.hold(snapshot).ifPresent(out);
            due(snapshot).forEach(out);
        }
    }

    static boolean restartsNext(Snapshot snapshot, Member member) {
        return due(snapshot).stream()
                .anyMatch(action -> action instanceof Action.Restart restart
                        && restart.member().is(member));
    }

    // Replacing a pod that cannot start is a repair, so it goes on while the roll is held.
    private static List<Action> due(Snapshot snapshot) {
        if (RollGate.unfit(snapshot).isPresent()) {
            return List.of();
        }
        boolean held = RollGate.hold(snapshot).isPresent();
        return shardsInTurn(snapshot).stream()
                .flatMap(shard -> next(snapshot, shard).stream())
                .filter(action -> !held
                        || (action instanceof Action.OnMember restart
                                && restart.member()
                                        .podIs(pod ->
                                                !pod.ready() && pod.trouble().isPresent())))
                .toList();
    }

    private static Optional<Action> next(Snapshot snapshot, Shard shard) {
        String target = snapshot.target();
        boolean idle = waitsForRoom(snapshot, shard);
        // A spare member is retired instead, but that takes a primary, which may be waiting for this member's volume.
        Optional<Member> spare = shard.primary().flatMap(primary -> ScaleReplicas.spare(snapshot, shard));
        Optional<Member> next = shard.members().stream()
                .filter(member -> Ways.mustRestart(snapshot, member) && !member.isStopping())
                .filter(member ->
                        shard.primary().isPresent() || member.trouble().isPresent() || idle)
                .filter(member -> spare.filter(member::is).isEmpty())
                .filter(member -> !InPlaceRestarts.goesBack(snapshot, member))
                .min(comparing(shard::isPrimary)
                        .thenComparing(member ->
                                idle && shard.leader().filter(member::is).isEmpty())
                        .thenComparing(member -> member.pendingStart().isEmpty())
                        .thenComparing(shard::serves));
        boolean surges = !idle && Forks.needSurge(snapshot, shard);
        // A shard that lacks members gets those first, or the surge would pick the same name as one of them.
        boolean lacking = surges && shard.members().size() < snapshot.desired().membersPerShard();
        return next.filter(member -> !lacking || !shard.serves(member)).flatMap(member -> {
            if (snapshot.hasWrongVolume(member)) {
                return replace(snapshot, shard, member);
            }
            boolean surgeFirst = surges && shard.serves(member) && !snapshot.hasMemberToSpare(shard);
            return surgeFirst
                    ? Optional.of(new Action.AddMember(
                            MemberIndexes.free(snapshot, shard, 1).getFirst(), target, true))
                    : restart(snapshot, member);
        });
    }

    // A new member takes its place. With no primary to sync from, its own volume must first be opened.
    private static Optional<Action> replace(Snapshot snapshot, Shard shard, Member member) {
        boolean bound = member.volumeIs(MemberVolume::bound);
        if ((shard.vacant() && snapshot.everySlotHasOnePrimary())
                || (shard.primary().isPresent() && bound && member.trouble().isPresent())) {
            return Optional.of(new Action.Retire(member, ScaleReplicas.WRONG_VOLUME));
        }
        if (shard.primary().isEmpty()) {
            return snapshot.revisions()
                    .targetWithVolume()
                    .filter(not(member::runs))
                    .flatMap(better -> restart(snapshot, member));
        }
        boolean othersServe =
                shard.members().stream().allMatch(other -> snapshot.hasWrongVolume(other) || shard.serves(other));
        return bound
                        && othersServe
                        && shard.members().size() == snapshot.desired().membersPerShard()
                ? Optional.of(new Action.AddMember(
                        MemberIndexes.free(snapshot, shard, 1).getFirst(), snapshot.target(), true))
                : Optional.empty();
    }

    private static Optional<Action> restart(Snapshot snapshot, Member member) {
        if (Ways.of(snapshot, member) instanceof Way.Restart) {
            return InPlaceRestarts.begin(snapshot, member);
        }
        return snapshot.serves(member) && Newcomers.goBefore(snapshot, member)
                ? Optional.empty()
                : Optional.of(new Action.Restart(member, snapshot.target(), Ways.why(snapshot, member)));
    }

    // A new shard usually gets its slots first. But those may be waiting for the room that the roll brings.
    private static boolean waitsForRoom(Snapshot snapshot, Shard shard) {
        return shard.vacant()
                && !snapshot.isSpare(shard)
                && snapshot.revisions().targetIsProven()
                && !Resharding.isUnderWay(snapshot);
    }

    /**
     * The shards that may roll now. Those that have begun keep their turn, except to a pod that cannot start: its
     * volume may be what they wait for. A shard that is down for such a pod needs no turn. An invalid spec holds
     * the roll.
     */
    static List<Shard> shardsInTurn(Snapshot snapshot) {
        if (snapshot.specError().isPresent()) {
            return List.of();
        }
        Predicate<Shard> stuck = shard -> any(shard, member -> isStuck(snapshot, member));
        Predicate<Shard> down = stuck.and(shard -> shard.primary().isEmpty() && !shard.vacant());
        Stream<Shard> others = snapshot.shards().stream()
                .filter(down.negate().and(shard -> any(shard, member -> takesATurn(snapshot, member))))
                .sorted(comparing(stuck.negate()::test)
                        // One that waits for its slots would not use its turn, and they may be waiting for the roll.
                        .thenComparing(shard -> shard.vacant() && !waitsForRoom(snapshot, shard))
                        .thenComparing(shard ->
                                !any(shard, member -> member.pendingStart().isPresent()))
                        .thenComparing(shard -> !any(shard, member -> Canary.isOnTarget(snapshot, member))))
                .limit(snapshot.desired().rollout().maxConcurrentShards());
        return Stream.concat(snapshot.shards().stream().filter(down), others).toList();
    }

    private static boolean takesATurn(Snapshot snapshot, Member member) {
        boolean surged = member.isTemporary() && !Ways.awaitsResize(snapshot, member);
        if (!snapshot.isOutdated(member) || member.isRestarting() || surged) {
            return snapshot.isInRoll(member);
        }
        // A primary goes after its replicas, whose resizes may be waiting for a canary in another shard.
        Shard shard = snapshot.shardOf(member);
        return Ways.mustRestart(snapshot, member)
                && !(shard.isPrimary(member) && any(shard, other -> Ways.awaitsResize(snapshot, other)));
    }

    static boolean isStuck(Snapshot snapshot, Member member) {
        return snapshot.isOutdated(member) && member.trouble().isPresent() && !member.isStopping();
    }

    private static boolean any(Shard shard, Predicate<Member> test) {
        return shard.members().stream().anyMatch(test);
    }
}
