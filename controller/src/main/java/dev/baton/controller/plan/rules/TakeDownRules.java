package dev.baton.controller.plan.rules;

import dev.baton.controller.model.Snapshot;
import dev.baton.controller.model.member.Member;
import dev.baton.controller.model.member.MemberId;
import dev.baton.controller.model.member.MemberPod;
import dev.baton.controller.model.server.Server;
import dev.baton.controller.model.topology.Shard;
import dev.baton.controller.plan.action.Action;
import dev.baton.controller.plan.action.Action.AddMember;
import dev.baton.controller.plan.action.Action.DeleteVolume;
import dev.baton.controller.plan.action.Action.HandOver;
import dev.baton.controller.plan.action.Action.Restart;
import dev.baton.controller.plan.action.Action.Retire;
import dev.baton.controller.plan.action.Action.TakeDown;
import dev.baton.controller.plan.action.Reason;
import dev.baton.controller.plan.action.Wait;
import dev.baton.controller.plan.query.Canary;
import dev.baton.controller.plan.query.Drain;
import dev.baton.controller.plan.query.HandOverAttempts;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** When a pod may go. {@link SafetyRule} names each rule. */
final class TakeDownRules {

    private static final Duration START = Duration.ofSeconds(30);

    private TakeDownRules() {}

    static Optional<Wait> primaryHandsOverFirst(Action action, Snapshot snapshot, List<Action> planned) {
        if (!(action instanceof TakeDown takeDown)) {
            return Optional.empty();
        }
        Member member = takeDown.member();
        if (member.serverIs(up -> up.self().ownsSlots())) {
            return hold(action, "primary " + member + " stays until it has handed over");
        }
        if (member.isSilent(Server.Silence.NO_ANSWER)
                && mayServe(snapshot, member)
                && !isVouchedFor(snapshot, member)) {
            return hold(action, member + " has gone silent, and may have taken over just before");
        }
        return Optional.empty();
    }

    // A pod that only Baton cannot reach stays ready for ever, so its peers must be able to say that it owns nothing.
    private static boolean isVouchedFor(Snapshot snapshot, Member member) {
        return snapshot.isHeard(member)
                && snapshot.shardOf(member).claims().stream().noneMatch(claim -> member.hasAddress(claim.address()));
    }

    // One lost reply does not show that a member has stopped serving.
    private static boolean mayServe(Snapshot snapshot, Member member) {
        return member.isSilent() && !member.isUnreadyFor(START, snapshot.now());
    }

    static Optional<Wait> keepTheLastCopy(Action action, Snapshot snapshot, List<Action> planned) {
        Member member;
        switch (action) {
            case DeleteVolume delete -> member = delete.member();
            case Retire retire -> member = retire.member();
            // A pod with no process takes nothing with it.
            case TakeDown takeDown
            when !takeDown.member().isDown() || isAboutToAnswer(snapshot, takeDown.member()) ->
                member = takeDown.member();
            default -> {
                return Optional.empty();
            }
        }
        // A half-migrated slot has keys in a shard that does not own it.
        if (snapshot.shardOf(member).vacant()
                && snapshot.everySlotHasOnePrimary()
                && snapshot.servers().allMatch(up -> up.transfers().exporting().isEmpty())) {
            return Optional.empty();
        }
        // It may have taken over just before it went down, with nobody left to say so.
        if (isAboutToAnswer(snapshot, member)) {
            return hold(action, member + " stays until it has started");
        }
        return snapshot.shardOf(member).hasSteadyPrimary()
                ? Optional.empty()
                : hold(action, member + " stays while the shard has no steady primary");
    }

    private static boolean isAboutToAnswer(Snapshot snapshot, Member member) {
        if (member.isRetired() || member.trouble().isPresent()) {
            return false;
        }
        return member.pod()
                .map(pod -> pod.stage() != MemberPod.Stage.FINISHED
                        && (member.isDown() || member.isSilent(Server.Silence.NOT_LISTENING))
                        && !snapshot.hasPassed(START, pod.since()))
                .orElseGet(member::mayHideData);
    }

    static Optional<Wait> oneMemberAtATime(Action action, Snapshot snapshot, List<Action> planned) {
        if (!(action instanceof TakeDown takeDown) || snapshot.isSpare(snapshot.shardOf(takeDown.member()))) {
            return Optional.empty();
        }
        Member member = takeDown.member();
        Shard shard = snapshot.shardOf(member);
        for (Action earlier : planned) {
            if ((earlier instanceof TakeDown || earlier instanceof HandOver)
                    && earlier.shard().equals(action.shard())) {
                return hold(action, earlier.describe());
            }
        }
        if (shard.primary()
                .filter(primary -> HandOverAttempts.isUnderWay(snapshot, primary))
                .isPresent()) {
            return hold(action, member + " waits for the hand-over");
        }
        boolean mayServe = mayServe(snapshot, member);
        if (!mayServe && !member.serverIs(Server.Up::hasLiveCopy)) {
            return Optional.empty();
        }
        List<Member> others = shard.membersBeside(member);
        if (shard.serves(member) && others.size() < snapshot.desired().replicas()) {
            return hold(action, member + " waits until the shard has all its members");
        }
        if (others.stream()
                        .filter(other -> whyNotCounted(shard, other).isEmpty())
                        .count()
                >= snapshot.desired().membersPerShard()) {
            return Optional.empty();
        }
        return others.stream()
                // Two broken replicas must not wait for each other: a restart may be their cure.
                .filter(other ->
                        mayServe || shard.serves(member) || other.pendingStart().isPresent())
                .flatMap(other ->
                        whyNotCounted(shard, other)
                                .map(why -> member + " waits for " + other + " (" + why + ")")
                                .stream())
                .findFirst()
                .flatMap(message -> hold(action, message));
    }

    // The disruption budget counts ready pods, so a member that is synced but not yet ready does not count either.
    private static Optional<String> whyNotCounted(Shard shard, Member member) {
        return shard.whyNotSynced(member)
                .or(() -> member.podIs(MemberPod::ready) ? Optional.empty() : Optional.of("its pod is not ready yet"));
    }

    static Optional<Wait> canaryFirst(Action action, Snapshot snapshot, List<Action> planned) {
        Optional<MemberId> candidate = movesToTarget(action, snapshot);
        // With no proven revision to fall back on, a shard that lacks members can only get them on the target.
        boolean fillsAGap = action instanceof AddMember add
                && snapshot.shards().get(add.id().shard()).members().size()
                        < snapshot.desired().membersPerShard()
                && snapshot.revisions().lastProven().isEmpty();
        // A pod that is stuck on an unproven revision has nothing to lose, and the canary may be waiting for its
        // volume.
        boolean stuck = action instanceof Restart restart
                && restart.member().trouble().isPresent()
                && snapshot.revisions()
                        .lastProven()
                        .filter(restart.member()::runs)
                        .isEmpty();
        if (candidate.isEmpty() || fillsAGap || stuck || !Canary.isNeeded(snapshot)) {
            return Optional.empty();
        }
        List<Member> others = snapshot.members()
                .filter(member -> !member.id().equals(candidate.get()))
                .toList();
        Optional<MemberId> canary = Stream.concat(
                        others.stream()
                                .filter(member -> Canary.isOnTarget(snapshot, member))
                                .map(Member::id),
                        planned.stream().flatMap(earlier -> movesToTarget(earlier, snapshot).stream()))
                .findFirst();
        if (canary.isPresent()) {
            return hold(action, "waits for the canary " + canary.get());
        }
        // The canary of an earlier edit may still be away. Choosing another would risk a second replica.
        boolean alreadyAway = action instanceof Restart restart
                && restart.member().pendingStart().isPresent();
        return others.stream()
                .filter(member -> !alreadyAway && member.pendingStart().isPresent() && !snapshot.serves(member))
                .findFirst()
                .flatMap(away -> hold(action, "waits for " + away + " before a canary is chosen"));
    }

    private static Optional<MemberId> movesToTarget(Action action, Snapshot snapshot) {
        String target = snapshot.revisions().target();
        return switch (action) {
            case Restart restart
            when restart.revision().equals(target) ->
                Optional.of(restart.member().id());
            case AddMember add when add.revision().equals(target) -> Optional.of(add.id());
            default -> Optional.empty();
        };
    }

    static Optional<Wait> onePlacementAtATime(Action action, Snapshot snapshot, List<Action> planned) {
        if (!(action instanceof Restart restart) || restart.member().isDown()) {
            return Optional.empty();
        }
        boolean fits = snapshot.revisions()
                .find(restart.member().pod().orElseThrow().revision())
                .filter(snapshot.desired().revision()::fitsInPlaceOf)
                .isPresent();
        Stream<Member> unplaced = snapshot.members()
                .filter(member -> member.pendingStart().isPresent() && Canary.isOnTarget(snapshot, member))
                .filter(member -> fits
                        ? member.runs(restart.revision()) && member.trouble().isPresent()
                        : !member.podIs(pod -> !pod.terminating() && pod.stage() != MemberPod.Stage.UNSCHEDULED));
        Stream<Member> leaving = planned.stream()
                .flatMap(earlier ->
                        !fits && earlier instanceof Restart other ? Stream.of(other.member()) : Stream.empty());
        return Stream.concat(unplaced, leaving)
                .findFirst()
                .flatMap(other ->
                        hold(action, restart.member() + " waits until the new pod of " + other + " has a place"));
    }

    static Optional<Wait> clientsLeaveFirst(Action action, Snapshot snapshot, List<Action> planned) {
        if (action instanceof TakeDown takeDown && Drain.isUnderWay(snapshot, takeDown.member())) {
            return hold(action, "former primary " + takeDown.member() + " redirects the clients that still call it");
        }
        return Optional.empty();
    }

    private static Optional<Wait> hold(Action action, String message) {
        return Optional.of(new Wait(action.shard(), Reason.HELD_BY_RULE, message));
    }
}
