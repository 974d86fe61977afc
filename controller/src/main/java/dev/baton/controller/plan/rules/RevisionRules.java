package dev.baton.controller.plan.rules;

import static java.util.function.Predicate.not;

import dev.baton.controller.model.Snapshot;
import dev.baton.controller.model.member.Annotation;
import dev.baton.controller.model.member.Member;
import dev.baton.controller.model.member.MemberId;
import dev.baton.controller.model.member.MemberPod;
import dev.baton.controller.plan.action.Effect;
import dev.baton.controller.plan.action.Effect.StartsRevision;
import dev.baton.controller.plan.action.Reason;
import dev.baton.controller.plan.action.Wait;
import dev.baton.controller.plan.query.Canary;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** When a pod may move to a new revision. {@link SafetyRule} names each rule. */
final class RevisionRules {
    private RevisionRules() {}

    static Optional<Wait> canaryFirst(StartsRevision start, Pass pass) {
        Snapshot snapshot = pass.snapshot();
        String target = snapshot.target();
        if (!start.revision().equals(target) || risksNothing(start, snapshot) || !Canary.isNeeded(snapshot)) {
            return Optional.empty();
        }
        List<Member> others = snapshot.members()
                .filter(member -> !member.id().equals(start.id()))
                .toList();
        // Two that have each begun to prepare for a resize must not wait for one another.
        boolean prepares = snapshot.members()
                .anyMatch(member -> member.id().equals(start.id()) && preparesToResize(member, target));
        Optional<MemberId> canary = Stream.concat(
                        others.stream()
                                .filter(member -> Canary.isOnTarget(snapshot, member))
                                .filter(member -> !(prepares && preparesToResize(member, target)))
                                .map(Member::id),
                        pass.earlier(StartsRevision.class)
                                .filter(earlier -> earlier.revision().equals(target))
                                .map(StartsRevision::id))
                .findFirst();
        if (canary.isPresent()) {
            return hold(start, "waits for the canary " + canary.get());
        }
        // The canary of an earlier edit may still be away. Choosing another would risk a second replica.
        boolean alreadyAway = snapshot.members()
                .anyMatch(member -> member.id().equals(start.id())
                        && member.pendingStart().isPresent()
                        && !snapshot.serves(member));
        return others.stream()
                .filter(member -> !alreadyAway && member.pendingStart().isPresent() && !snapshot.serves(member))
                .findFirst()
                .flatMap(away -> hold(start, "waits for " + away + " before a canary is chosen"));
    }

    private static boolean preparesToResize(Member member, String revision) {
        return member.pendingStart().isEmpty()
                && member.recorded(Annotation.RESIZE)
                        .filter(it -> it.revision().equals(revision) && !it.asked())
                        .isPresent();
    }

    private static boolean risksNothing(StartsRevision start, Snapshot snapshot) {
        Optional<String> proven = snapshot.revisions().lastProven();
        return start.replaced()
                // It is stuck on an unproven revision, and the canary may be waiting for its volume. Or in a new shard,
                // which gets no slots, and so has no canary, until all its members run.
                .map(member -> member.trouble().isPresent()
                        && (proven.filter(member::runs).isEmpty()
                                || (snapshot.shardOf(member).vacant() && !member.mayHideData())))
                // With no revision to fall back on, a shard that lacks members can only get them on the target.
                .orElseGet(() -> proven.isEmpty()
                        && snapshot.shard(start.id().shard()).members().size()
                                < snapshot.desired().membersPerShard());
    }

    static Optional<Wait> onePlacementAtATime(StartsRevision start, Pass pass) {
        Snapshot snapshot = pass.snapshot();
        if (start.replaced().filter(not(Member::isDown)).isEmpty()) {
            return Optional.empty();
        }
        // Not only this pod's: a smaller one's successor could take the room that it leaves.
        boolean fits = snapshot.revisions().stored().values().stream()
                .allMatch(snapshot.desired().revision()::fitsInPlaceOf);
        Stream<Member> unplaced = snapshot.members()
                .filter(member -> member.pendingStart().isPresent() && Canary.isOnTarget(snapshot, member))
                .filter(member -> fits
                        ? member.runs(start.revision()) && member.trouble().isPresent()
                        : !member.podIs(pod -> !pod.terminating() && pod.stage() != MemberPod.Stage.UNSCHEDULED));
        Stream<Member> astray =
                snapshot.members().filter(it -> !fits && !it.id().equals(start.id()) && isAstray(snapshot, it));
        Stream<Member> leaving = pass.earlier(StartsRevision.class)
                .flatMap(earlier -> earlier.replaced().stream())
                .filter(other -> !fits);
        return Stream.of(unplaced, astray, leaving)
                .flatMap(members -> members)
                .findFirst()
                .flatMap(other -> hold(start, start.id() + " waits until the new pod of " + other + " has a place"));
    }

    // It still needs a place, although no note says that it is on its way to the target.
    private static boolean isAstray(Snapshot snapshot, Member member) {
        // It is away on the revision of an earlier edit.
        if (member.isRestarting()) {
            return (member.isDown() || member.isStopping()) && !Canary.isOnTarget(snapshot, member);
        }
        // Its note went with its Service.
        return snapshot.isOutdated(member)
                ? member.isStopping()
                : member.pod().isEmpty() || member.podIs(pod -> pod.stage() == MemberPod.Stage.UNSCHEDULED);
    }

    private static Optional<Wait> hold(Effect.StartsRevision start, String why) {
        return Optional.of(Reason.HELD_BY_RULE.inShard(start.id().shard(), why));
    }
}
