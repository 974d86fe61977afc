package dev.baton.controller.plan.steps.roll;

import static java.util.Comparator.comparing;
import static java.util.function.Predicate.not;

import dev.baton.controller.model.Snapshot;
import dev.baton.controller.model.Timings;
import dev.baton.controller.model.member.HandOverRecord;
import dev.baton.controller.model.member.Location;
import dev.baton.controller.model.member.Member;
import dev.baton.controller.model.member.MemberPod;
import dev.baton.controller.model.topology.Shard;
import dev.baton.controller.plan.action.Action.HandOver;
import dev.baton.controller.plan.action.Proposal;
import dev.baton.controller.plan.action.Reason;
import dev.baton.controller.plan.action.Step;
import dev.baton.controller.plan.action.Wait;
import dev.baton.controller.plan.query.Capacity;
import dev.baton.controller.plan.query.Disks;
import dev.baton.controller.plan.query.Drain;
import dev.baton.controller.plan.query.HandOverAttempts;
import dev.baton.controller.plan.query.Overrides;
import dev.baton.controller.plan.query.Reachability;
import dev.baton.controller.plan.query.Ways;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;

/**
 * Moves the primary role off a pod that has to go, cannot save, or is in a crowded
 * place, and follows the former primary until clients have left it. This picks the
 * best replica; {@code HandOverRules} decide whether it is good enough yet.
 */
public record HandOvers(Snapshot snapshot, Consumer<Proposal> out) implements Step {

    private static final int ATTEMPTS_BEFORE_STALLED = 3;

    @Override
    public void propose() {

        List<Shard> inTurn = Roll.shardsInTurn(snapshot);
        List<Shard> rolling = inTurn.isEmpty() || RollGate.hold(snapshot).isPresent() ? List.of() : inTurn;
        Optional<Member> lessCrowded = PrimarySpread.next(snapshot);
        snapshot.primaries()
                .sorted(comparing(primary -> !primary.isStopping()))
                .forEach(primary -> successor(primary, rolling)
                        .or(() -> lessCrowded.filter(replica -> replica.shard() == primary.shard()))
                        .ifPresent(replica -> Capacity.ofHandOver(snapshot, primary, replica)
                                .ifPresentOrElse(out, () -> attempt(primary, replica))));
        snapshot.everyMember().forEach(member -> Drain.note(snapshot, member).ifPresent(out));
    }

    /** Who should take over from this primary; empty if it may stay for now. */
    private Optional<Member> successor(Member primary, List<Shard> rolling) {
        Shard shard = snapshot.shardOf(primary);
        boolean inTurn = rolling.stream().anyMatch(other -> other.index() == shard.index());
        Optional<Member> requested = FailoverRequest.named(snapshot, shard);
        boolean cannotSave = Disks.isFailing(snapshot, primary);
        if (!inTurn
                && !cannotSave
                && requested.isEmpty()
                && !primary.isRetired()
                && !primary.podIs(pod -> pod.terminating() || pod.nodeLeaving())) {
            return Optional.empty();
        }
        List<Member> replicas = shard.membersBeside(primary).stream()
                .sorted(comparing(
                                (Member replica) -> shard.whyNotSynced(replica).isPresent())
                        .thenComparing(replica -> Disks.isFailing(snapshot, replica))
                        .thenComparing(Member::isOnLeavingNode)
                        .thenComparing(
                                replica -> Reachability.whyRefusing(replica).isPresent())
                        .thenComparing(
                                replica -> replica.serverIs(up -> !up.access().acceptsReplicas()))
                        .thenComparing(snapshot::isOutdated)
                        .thenComparing(Member::isTemporary)
                        .thenComparingLong(replica -> otherPrimariesIn(replica, Location::node))
                        .thenComparingLong(replica -> otherPrimariesIn(replica, Location::zone)))
                .toList();
        if (primary.isStopping() || primary.isRetired()) {
            return replicas.stream().findFirst();
        }
        if (requested.isPresent()) {
            return requested.filter(not(primary::is)).or(() -> replicas.stream().findFirst());
        }
        if (cannotSave) {
            return replicas.stream()
                    .filter(replica -> !Disks.isFailing(snapshot, replica))
                    .findFirst();
        }
        boolean outdated = Ways.mustRestart(snapshot, primary);
        // A spare replica is retired first. After a hand-over the former primary would be the spare one.
        boolean isNext = ScaleReplicas.spare(snapshot, shard).map(primary::is).orElse(outdated);
        if (inTurn
                && snapshot.awaitsRoll(primary)
                && isNext
                && replicas.stream().noneMatch(snapshot::isOutdated)) {
            // In a roll nothing is urgent, so the primary waits for the whole shard, and for a replica that can save.
            return replicas.stream()
                    .filter(not(shard::serves))
                    .findFirst()
                    .or(() -> replicas.stream().findFirst())
                    .filter(replica -> !Disks.isFailing(snapshot, replica));
        }
        if (primary.isOnLeavingNode()) {
            return replicas.stream()
                    .filter(replica -> !replica.isOnLeavingNode())
                    .filter(replica -> outdated || !snapshot.isOutdated(replica))
                    .findFirst();
        }
        return Optional.empty();
    }

    private long otherPrimariesIn(Member replica, Function<Location, String> place) {
        Optional<String> own = replica.pod().map(MemberPod::location).map(place);
        return snapshot.primaries()
                .filter(it -> it.shard() != replica.shard()
                        && own.equals(it.pod().map(MemberPod::location).map(place)))
                .count();
    }

    // Each attempt pauses the shard's writes, so a failing one is repeated less and less often.
    private void attempt(Member primary, Member replica) {
        int shard = primary.shard();
        Optional<HandOverRecord> last = HandOverAttempts.ofThisTerm(primary);
        int attempts = last.map(HandOverRecord::attempts).orElse(0);
        Optional<String> error = last.flatMap(HandOverRecord::error);
        if (error.filter(reply -> reply.startsWith("NOPERM")).isPresent()) {
            out.accept(Wait.refused(replica, error.get()));
        } else if (attempts > ATTEMPTS_BEFORE_STALLED) {
            out.accept(Reason.HAND_OVER_FAILING.inShard(
                    shard,
                    "primary %s stays, because handing over to %s keeps failing (%s). See the log of %s"
                            .formatted(primary, replica, error.orElse("it was not elected in time"), replica)));
        }
        if (last.isPresent()
                && !snapshot.hasPassed(backOff(last.get()), last.get().at())) {
            out.accept(Reason.CONVERGING.inShard(
                    shard,
                    "primary " + primary + " hands over to " + replica
                            + error.map(reply -> " (last reply: " + reply + ")").orElse("")));
        } else {
            long epoch = primary.answer().self().epoch();
            var attempt = new HandOverRecord(epoch, snapshot.now(), attempts + 1, Optional.empty(), Optional.empty());
            out.accept(new HandOver(primary, replica, attempt, Overrides.forHandOver(snapshot, primary, replica)));
        }
    }

    // It counts from the end of the pause, of which a refused attempt has none.
    private static Duration backOff(HandOverRecord last) {
        Duration doubling = Duration.ofSeconds(1L << Math.min(last.attempts(), 10));
        return (doubling.compareTo(Timings.LONGEST_HAND_OVER_BACK_OFF) < 0
                        ? doubling
                        : Timings.LONGEST_HAND_OVER_BACK_OFF)
                .plus(last.error().isEmpty() ? Timings.PRIMARY_PAUSES : Duration.ZERO);
    }
}
