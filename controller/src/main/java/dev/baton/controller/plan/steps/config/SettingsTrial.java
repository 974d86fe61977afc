package dev.baton.controller.plan.steps.config;

import static java.util.Comparator.comparing;

import dev.baton.controller.model.Snapshot;
import dev.baton.controller.model.Timings;
import dev.baton.controller.model.desired.Settings;
import dev.baton.controller.model.desired.Trial;
import dev.baton.controller.model.member.Annotation;
import dev.baton.controller.model.member.Member;
import dev.baton.controller.model.server.Server;
import dev.baton.controller.model.topology.Shard;
import dev.baton.controller.plan.action.Action;
import dev.baton.controller.plan.action.Proposal;
import dev.baton.controller.plan.action.Reason;
import dev.baton.controller.plan.action.Wait;
import dev.baton.controller.plan.query.AppendOnly;
import dev.baton.controller.plan.query.Capacity;
import dev.baton.controller.plan.query.DueSettings;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * New live settings go to one server first, a replica if there is one. They are
 * stored with the revision once that server has taken them, still answers, and
 * has written any append-only file. Only what is stored reaches other servers.
 */
final class SettingsTrial {

    private SettingsTrial() {}

    /** Going back to the stored settings closes their successors' trial, so that those can be tried afresh. */
    static Optional<Action.StoreSettings> closeIfReverted(Snapshot snapshot) {
        return snapshot.revisions()
                .trial()
                .filter(trial -> snapshot.settingsAreAccepted()
                        && !trial.settings().equals(stored(snapshot).id()))
                .map(trial -> new Action.StoreSettings(snapshot.target(), stored(snapshot)));
    }

    /** Why the spec's settings are not tried now. */
    static Optional<Wait> refusal(Snapshot snapshot) {
        return Capacity.ofSettings(snapshot)
                .or(() -> trial(snapshot)
                        .filter(trial -> !snapshot.hasPassed(backOff(trial), trial.at()))
                        .flatMap(trial -> failure(snapshot, trial)));
    }

    static List<Proposal> next(Snapshot snapshot) {
        List<Proposal> proposals = new ArrayList<>(missingNotes(snapshot));
        if (proposals.isEmpty()) {
            proposals.add(trial(snapshot)
                    .filter(trial -> trial.error().isEmpty())
                    .flatMap(trial -> trying(snapshot, trial))
                    .map(member -> verdict(snapshot, member))
                    .orElseGet(() -> begin(snapshot)));
        }
        trial(snapshot).flatMap(trial -> failure(snapshot, trial)).ifPresent(proposals::add);
        return proposals;
    }

    /** The server on which something new is tried: on the target revision if possible, and then a replica. */
    static Optional<Member> server(Snapshot snapshot) {
        return snapshot.members()
                .filter(member -> member.isUp() && !member.isStopping())
                .max(comparing((Member member) -> member.runs(snapshot.target()))
                        .thenComparing(member -> member.serverIs(Server.Up::isReplica)));
    }

    private static Proposal begin(Snapshot snapshot) {
        return server(snapshot)
                .filter(member -> member.runs(snapshot.target()))
                .map(member -> tryOn(snapshot, member))
                .orElseGet(() -> Reason.CONVERGING.inCluster("spec.config waits for a server to try it on"));
    }

    private static Proposal tryOn(Snapshot snapshot, Member member) {
        if (trial(snapshot).filter(last -> hasEnded(snapshot, last)).isPresent() && !canBeSpared(snapshot, member)) {
            return Reason.CONVERGING.inCluster("spec.config waits for a replica to try it on");
        }
        Settings wanted = snapshot.desired().settings();
        int attempt = trial(snapshot)
                .map(last -> last.attempt() + (hasEnded(snapshot, last) ? 1 : 0))
                .orElse(1);
        Trial trial = new Trial(
                wanted.id(), member.toString(), member.answer().runId(), snapshot.now(), attempt, Optional.empty());
        return AppendOnly.endangersLastCopy(snapshot, member, wanted)
                .<Proposal>map(wait -> wait)
                .orElseGet(() -> new Action.TrySettings(member, trial, toTry(snapshot, member)));
    }

    private static boolean canBeSpared(Snapshot snapshot, Member member) {
        Shard shard = snapshot.shardOf(member);
        return shard.hasSteadyPrimary() && !shard.isPrimary(member);
    }

    private static Proposal verdict(Snapshot snapshot, Member trying) {
        if (!trying.isUp()) {
            return Reason.CONVERGING.inCluster("spec.config waits for " + trying + ", which is trying it");
        }
        if (!DueSettings.has(trying, toTry(snapshot, trying))) {
            return tryOn(snapshot, trying);
        }
        return AppendOnly.unwritten(trying)
                .filter(wait -> !stored(snapshot).isOn("appendonly"))
                .<Proposal>map(wait -> wait)
                .orElseGet(() -> new Action.StoreSettings(
                        snapshot.target(), snapshot.desired().settings()));
    }

    private static Optional<Trial> trial(Snapshot snapshot) {
        return snapshot.revisions()
                .trial()
                .filter(trial ->
                        trial.settings().equals(snapshot.desired().settings().id()));
    }

    /** The member whose process may still be the one that was given the settings. */
    private static Optional<Member> trying(Snapshot snapshot, Trial trial) {
        return onTarget(snapshot)
                .filter(member -> member.toString().equals(trial.member()))
                .filter(member -> member.serverIs(up -> up.runId().equals(trial.runId()))
                        || (member.isSilent() && !snapshot.hasPassed(Timings.SETTINGS_RETRY, trial.at())))
                .findFirst();
    }

    private static boolean hasEnded(Snapshot snapshot, Trial trial) {
        return trial.error().isEmpty() && trying(snapshot, trial).isEmpty();
    }

    private static Optional<Wait> failure(Snapshot snapshot, Trial trial) {
        return trial.error()
                .map(error -> "the server rejects spec.config (" + error + "). Correct it")
                .or(() -> hasEnded(snapshot, trial)
                        ? Optional.of("the server of " + trial.member()
                                + " ended while it tried spec.config. See its log, and correct the settings."
                                + " If they were not the cause, revert them and then apply them again")
                        : Optional.empty())
                .map(message -> Reason.CONFIG_REJECTED.inCluster(message));
    }

    // Each attempt may cost a copy, so one that does is repeated less and less often.
    private static Duration backOff(Trial trial) {
        return Timings.SETTINGS_RETRY.multipliedBy(
                trial.error().isPresent() ? 1 : 1L << Math.min(3 * (trial.attempt() - 1), 12));
    }

    // Before the stored settings change, every pod must know their names. One that was down while they held would
    // otherwise keep a removed setting that it starts with, from a stale file.
    private static List<Action.Annotate> missingNotes(Snapshot snapshot) {
        Settings stored = stored(snapshot);
        return onTarget(snapshot)
                .filter(member ->
                        !member.settings().names().containsAll(stored.values().keySet()))
                .map(member -> new Action.Annotate(
                        member,
                        Annotation.SETTINGS.to(member.settings().aboutToTake(stored)),
                        "noting the settings of " + member))
                .toList();
    }

    private static Settings toTry(Snapshot snapshot, Member member) {
        return new DueSettings(snapshot).settingsFor(member, snapshot.desired().settings());
    }

    private static Settings stored(Snapshot snapshot) {
        return snapshot.revisions().settingsOf(snapshot.target());
    }

    private static Stream<Member> onTarget(Snapshot snapshot) {
        return snapshot.members().filter(member -> member.runs(snapshot.target()));
    }
}
