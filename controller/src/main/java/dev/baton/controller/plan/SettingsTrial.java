package dev.baton.controller.plan;

import static java.util.Comparator.comparing;

import dev.baton.controller.model.AppliedSettings;
import dev.baton.controller.model.Member;
import dev.baton.controller.model.MemberPod;
import dev.baton.controller.model.Server;
import dev.baton.controller.model.Settings;
import dev.baton.controller.model.Snapshot;
import dev.baton.controller.plan.Action.NoteSettings;
import dev.baton.controller.plan.Action.StoreSettings;
import dev.baton.controller.plan.Action.TrySettings;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * New live settings go to one server first, a replica if there is one. They are stored with the revision once that server
 * has taken them, still answers, and has written any append-only file. Only what is stored reaches other servers.
 */
final class SettingsTrial {
    // A rejection can pass, as when a disk was full.
    private static final Duration TRY_AGAIN = Duration.ofMinutes(1);

    private SettingsTrial() {}

    static boolean isAccepted(Snapshot snapshot) {
        return stored(snapshot).equals(snapshot.desired().settings());
    }

    /** Why the spec's settings are not tried now. */
    static Optional<Wait> refusal(Snapshot snapshot) {
        return Capacity.ofSettings(snapshot)
                .or(() -> rejection(snapshot)
                        .filter(it -> !snapshot.hasPassed(TRY_AGAIN, it.at()))
                        .map(SettingsTrial::rejected))
                .or(() -> onTarget(snapshot)
                        .filter(member -> hasEndedOverThem(snapshot, member))
                        .findFirst()
                        .map(member -> Wait.inShard(
                                member.id().shard(),
                                Reason.CONFIG_REJECTED,
                                "the server of " + member
                                        + " ended while it tried spec.config. See its log, and correct the settings")));
    }

    static List<Move> next(Snapshot snapshot) {
        List<Move> moves = new ArrayList<>(missingNotes(snapshot));
        if (moves.isEmpty()) {
            moves.add(onTarget(snapshot)
                    .filter(member -> member.isUp() && Configure.has(member, toTry(snapshot, member)))
                    .findFirst()
                    .map(member -> verdict(snapshot, member))
                    .orElseGet(() -> begin(snapshot)));
        }
        rejection(snapshot).map(SettingsTrial::rejected).ifPresent(moves::add);
        return moves;
    }

    /** The server on which something new is tried: on the target revision if possible, and then a replica. */
    static Optional<Member> server(Snapshot snapshot) {
        return snapshot.members()
                .filter(member -> member.isUp() && !member.podIs(MemberPod::terminating))
                .max(comparing((Member member) ->
                                member.runs(snapshot.revisions().target()))
                        .thenComparing(member -> member.serverIs(Server.Up::isReplica)));
    }

    private static Move begin(Snapshot snapshot) {
        return server(snapshot)
                .filter(member -> member.runs(snapshot.revisions().target()))
                .<Move>map(member -> new TrySettings(member, snapshot.desired().settings(), toTry(snapshot, member)))
                .orElseGet(() -> Wait.inCluster(Reason.CONVERGING, "spec.config waits for a server to try it on"));
    }

    private static Move verdict(Snapshot snapshot, Member trying) {
        Settings wanted = snapshot.desired().settings();
        return Configure.awaitsAppendOnlyFile(trying)
                .filter(wait -> !stored(snapshot).isOn("appendonly"))
                .<Move>map(wait -> wait)
                .orElseGet(() -> new StoreSettings(snapshot.revisions().target(), wanted));
    }

    private static boolean hasEndedOverThem(Snapshot snapshot, Member member) {
        AppliedSettings noted = Configure.noted(member);
        return member.serverIs(up -> !noted.runId().isEmpty()
                        && !noted.runId().equals(up.vitals().runId()))
                && member.podIs(pod -> !snapshot.hasPassed(TRY_AGAIN, pod.since()))
                && noted.id().equals(toTry(snapshot, member).id());
    }

    private static Optional<AppliedSettings.Rejection> rejection(Snapshot snapshot) {
        String wanted = snapshot.desired().settings().id();
        return onTarget(snapshot)
                .flatMap(member -> Configure.noted(member).rejection().stream())
                .filter(it -> it.id().equals(wanted))
                .max(comparing(AppliedSettings.Rejection::at));
    }

    private static Wait rejected(AppliedSettings.Rejection rejection) {
        return Wait.inCluster(
                Reason.CONFIG_REJECTED, "the server rejects spec.config (" + rejection.error() + "). Correct it");
    }

    // Before the stored settings change, every pod must know their names. One that was down while they held would
    // otherwise keep a removed setting that it starts with, from a stale file.
    private static List<NoteSettings> missingNotes(Snapshot snapshot) {
        Settings stored = stored(snapshot);
        return onTarget(snapshot)
                .filter(member -> !Configure.noted(member)
                        .names()
                        .containsAll(stored.values().keySet()))
                .map(member -> new NoteSettings(member, Configure.noted(member).aboutToTake(stored)))
                .toList();
    }

    private static Settings toTry(Snapshot snapshot, Member member) {
        return Configure.settingsFor(snapshot, member, snapshot.desired().settings());
    }

    private static Settings stored(Snapshot snapshot) {
        return snapshot.revisions().settingsOf(snapshot.revisions().target());
    }

    private static Stream<Member> onTarget(Snapshot snapshot) {
        return snapshot.members()
                .filter(member -> member.runs(snapshot.revisions().target()));
    }
}
