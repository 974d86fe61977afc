package dev.baton.controller.plan;

import dev.baton.api.Rollout;
import dev.baton.controller.model.Member;
import dev.baton.controller.model.Settings;
import dev.baton.controller.model.Snapshot;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** What keeps a roll from beginning its next restart or hand-over. None of it holds back a repair. */
public final class RollGate {
    private static final Pattern TAG_MAJOR = Pattern.compile(".*:v?(\\d{1,2})(\\.[^/]*|-[^/]*)?");
    private static final long MIB = 1 << 20;

    private RollGate() {}

    static Optional<Wait> hold(Snapshot snapshot) {
        return unfit(snapshot)
                .or(() -> byOwner(snapshot))
                .or(() -> byCanary(snapshot))
                .or(() -> snapshot.turn() == Snapshot.Turn.GRANTED
                        ? Optional.empty()
                        : Optional.of(Wait.inCluster(
                                Reason.WAITING_FOR_TURN, "the roll waits for other clusters' rolls to end")));
    }

    /** Whether there are pods to roll, and nothing but other clusters could be in the way. */
    public static boolean wantsTurn(Snapshot snapshot) {
        return snapshot.members().anyMatch(snapshot::isInRoll)
                && snapshot.specError().isEmpty()
                && hold(snapshot.with(Snapshot.Turn.GRANTED)).isEmpty();
    }

    private static Optional<Wait> byCanary(Snapshot snapshot) {
        return Canary.watchedUntil(snapshot)
                .filter(end -> snapshot.now().isBefore(end) && Canary.isNeeded(snapshot))
                .map(end -> Wait.inCluster(Reason.WATCHING_CANARY, "the canary must stay ready until " + end));
    }

    private static Optional<Wait> byOwner(Snapshot snapshot) {
        Rollout rollout = snapshot.desired().rollout();
        if (rollout.paused()) {
            return Optional.of(Wait.inCluster(Reason.PAUSED, "the roll is paused by spec.rollout.paused"));
        }
        return Windows.nextOpening(rollout.windows(), snapshot.now())
                .map(opening -> Wait.inCluster(
                        Reason.OUTSIDE_WINDOW, "the roll waits for its next window, which opens at " + opening));
    }

    /** Why the target revision should not be tried at all. Once a pod has proven it, it is too late to ask. */
    static Optional<Wait> unfit(Snapshot snapshot) {
        if (snapshot.revisions().targetIsProven()) {
            return Optional.empty();
        }
        List<Member> outdated = snapshot.members()
                .filter(member -> member.isUp() && snapshot.isOutdated(member))
                .toList();
        List<Rollout.Check> skipped = snapshot.desired().rollout().skipChecks();
        return Stream.of(
                        outdated.stream()
                                .filter(member -> !skipped.contains(Rollout.Check.DOWNGRADE))
                                .flatMap(member -> downgrade(snapshot, member).stream()),
                        outdated.stream()
                                .filter(member -> !skipped.contains(Rollout.Check.MEMORY))
                                .flatMap(member -> tooSmall(snapshot, member).stream()))
                .flatMap(waits -> waits)
                .findFirst();
    }

    // Each major version writes snapshots that the one before cannot read. An unreadable tag is left to the canary.
    private static Optional<Wait> downgrade(Snapshot snapshot, Member member) {
        Matcher tag = TAG_MAJOR.matcher(snapshot.desired().revision().image().replaceFirst("@.*", ""));
        int running = member.up().orElseThrow().usage().majorVersion();
        boolean sameImage = snapshot.revisions()
                .find(member.pod().orElseThrow().revision())
                .filter(it -> it.image().equals(snapshot.desired().revision().image()))
                .isPresent();
        return !sameImage && tag.matches() && Integer.parseInt(tag.group(1)) < running
                ? Optional.of(Wait.inCluster(
                        Reason.DOWNGRADE_HELD,
                        "Valkey %s cannot load the data of Valkey %d. Revert the image or, to try anyway, add Downgrade to spec.rollout.skipChecks"
                                .formatted(tag.group(1), running)))
                : Optional.empty();
    }

    private static Optional<Wait> tooSmall(Snapshot snapshot, Member member) {
        OptionalLong limit = snapshot.desired().revision().memoryLimit();
        boolean sameLimit = snapshot.revisions()
                .find(member.pod().orElseThrow().revision())
                .filter(it -> it.memoryLimit().equals(limit))
                .isPresent();
        if (limit.isEmpty() || sameLimit) {
            return Optional.empty();
        }
        boolean ownMaxmemory = snapshot.desired().settings().values().containsKey("maxmemory");
        long room = ownMaxmemory
                ? limit.getAsLong()
                : Settings.NONE.maxmemory(snapshot.desired().revision());
        long used = member.up().orElseThrow().usage().usedBytes();
        return used > room
                ? Optional.of(Wait.inShard(
                        member.id().shard(),
                        Reason.MEMORY_TOO_SMALL,
                        "%s holds %d MiB, and the new memory limit leaves room for %d MiB. Raise the limit or, to try anyway, add Memory to spec.rollout.skipChecks"
                                .formatted(member, used / MIB, room / MIB)))
                : Optional.empty();
    }
}
