package dev.baton.controller.status;

import static java.util.function.Predicate.not;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.mapping;
import static java.util.stream.Collectors.partitioningBy;
import static java.util.stream.Collectors.toList;

import dev.baton.api.ConditionType;
import dev.baton.api.ValkeyClusterStatus;
import dev.baton.controller.model.Snapshot;
import dev.baton.controller.model.server.Slots;
import dev.baton.controller.plan.action.Action;
import dev.baton.controller.plan.action.Reason;
import dev.baton.controller.plan.action.Wait;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Stream;

/** The five conditions. Exactly one of Ready, Progressing and Stalled is true. */
final class Conditions {
    private static final int MOST_LINES = 10;
    private static final int LONGEST_LINE = 1000;
    private static final String FINE = "AsExpected";

    /** A condition, before it has a generation and a time. */
    record Verdict(ConditionType type, boolean holds, String reason, String message) {}

    private Conditions() {}

    static List<Verdict> of(Report report, Optional<ValkeyClusterStatus.Roll> roll) {
        Snapshot snapshot = report.snapshot();
        Slots unserved = Health.unserved(snapshot);
        List<String> faults = Health.faults(snapshot);
        Verdict leading = leading(report, faults, roll);
        return with(
                leading,
                unserved.isEmpty()
                        ? new Verdict(ConditionType.AVAILABLE, true, "AllSlotsServed", "every slot is served")
                        : new Verdict(
                                ConditionType.AVAILABLE,
                                false,
                                "SlotsNotServed",
                                summary(List.of("slots " + unserved + " are not served"))),
                faults.isEmpty()
                        ? fine(ConditionType.DEGRADED)
                        : new Verdict(ConditionType.DEGRADED, true, "CopiesMissing", summary(faults)));
    }

    static List<Verdict> nothingAccepted(String specError) {
        String reason = Reason.INVALID_SPEC.text();
        return with(
                new Verdict(ConditionType.STALLED, true, reason, summary(List.of(specError))),
                new Verdict(ConditionType.AVAILABLE, false, reason, "the spec has never been valid"),
                fine(ConditionType.DEGRADED));
    }

    private static List<Verdict> with(Verdict leading, Verdict available, Verdict degraded) {
        Function<ConditionType, Verdict> unlessLeading = type -> leading.type() == type ? leading : fine(type);
        return List.of(
                new Verdict(
                        ConditionType.READY,
                        leading.type() == ConditionType.READY,
                        leading.reason(),
                        leading.message()),
                available,
                leading.type() == ConditionType.STALLED
                        ? new Verdict(ConditionType.PROGRESSING, false, leading.reason(), "")
                        : unlessLeading.apply(ConditionType.PROGRESSING),
                degraded,
                unlessLeading.apply(ConditionType.STALLED));
    }

    private static Verdict leading(Report report, List<String> faults, Optional<ValkeyClusterStatus.Roll> roll) {
        List<Wait> stalls = report.stalls();
        if (!stalls.isEmpty()) {
            return new Verdict(
                    ConditionType.STALLED, true, stalls.getFirst().reason().text(), whatIsNeeded(stalls));
        }
        if (report.plan().isSettled()) {
            return new Verdict(ConditionType.READY, true, "UpToDate", "every member is up to date and serves");
        }
        if (roll.filter(it -> RollProgress.isOverdue(it, report)).isPresent()) {
            return new Verdict(
                    ConditionType.STALLED,
                    true,
                    Reason.PROGRESS_DEADLINE_EXCEEDED.text(),
                    "the roll has replaced no pod since " + roll.get().progressTime() + ", and Baton forces nothing: "
                            + summary(progress(report)));
        }
        return report.hold()
                .filter(hold -> faults.isEmpty())
                .map(hold -> new Verdict(
                        ConditionType.PROGRESSING, true, hold.reason().text(), hold.toString()))
                .orElseGet(() -> new Verdict(
                        ConditionType.PROGRESSING, true, activity(report, faults), summary(progress(report))));
    }

    // Every request for an approval ends in the same command, which is of no use when cut. So one is given, and whole.
    private static String whatIsNeeded(List<Wait> stalls) {
        Map<Boolean, List<String>> isRequest = stalls.stream()
                .collect(partitioningBy(
                        wait -> wait.reason() == Reason.APPROVAL_NEEDED, mapping(Wait::toString, toList())));
        return Stream.concat(
                        Stream.of(summary(isRequest.getOrDefault(false, List.of()))),
                        isRequest.getOrDefault(true, List.of()).stream().limit(1))
                .filter(not(String::isEmpty))
                .collect(joining("; "));
    }

    private static String activity(Report report, List<String> faults) {
        Snapshot snapshot = report.snapshot();
        if (!faults.isEmpty()) {
            return "Repairing";
        }
        if (waits(report, Reason.RESHARDING).findAny().isPresent()
                || report.plan().actions().stream().anyMatch(Action.Migrate.class::isInstance)) {
            return Reason.RESHARDING.text();
        }
        if (snapshot.everyMember().anyMatch(snapshot::isInRoll)) {
            return "Rolling";
        }
        boolean formed =
                snapshot.members().anyMatch(member -> member.pendingStart().isEmpty());
        return formed ? "Converging" : "Forming";
    }

    /** The most telling line for the whole cluster, and for each shard. */
    private static List<String> progress(Report report) {
        Map<Integer, Wait> lines = new TreeMap<>();
        Stream.of(
                        report.outcome().failures().stream(),
                        waits(report, Reason.PRIMARY_DEFERRED),
                        report.outcome().done().stream()
                                .filter(action -> !(action.isChore()
                                        || action instanceof Action.Meet
                                        || action instanceof Action.Forget))
                                .map(action -> new Wait(action.shard(), Reason.CONVERGING, action.describe())),
                        waits(report, Reason.RESHARDING),
                        waits(report, Reason.HELD_BY_RULE),
                        report.plan().waits().stream())
                .flatMap(waits -> waits)
                .forEach(wait -> lines.putIfAbsent(wait.shard().orElse(Integer.MAX_VALUE), wait));
        return lines.isEmpty()
                ? List.of("updating the servers' lists of members")
                : lines.values().stream().map(Wait::toString).toList();
    }

    private static Stream<Wait> waits(Report report, Reason reason) {
        return report.plan().waits().stream().filter(wait -> wait.reason() == reason);
    }

    private static String summary(List<String> lines) {
        List<String> distinct = lines.stream().distinct().toList();
        String shown = distinct.stream()
                .limit(MOST_LINES)
                .map(line -> line.length() > LONGEST_LINE ? line.substring(0, LONGEST_LINE) + "..." : line)
                .collect(joining("; "));
        return distinct.size() > MOST_LINES ? shown + "; and " + (distinct.size() - MOST_LINES) + " more" : shown;
    }

    private static Verdict fine(ConditionType type) {
        return new Verdict(type, false, FINE, "");
    }
}
