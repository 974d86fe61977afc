package dev.baton.controller.plan;

import static java.util.Comparator.comparing;

import dev.baton.controller.model.AppliedSettings;
import dev.baton.controller.model.Member;
import dev.baton.controller.model.MemberPod;
import dev.baton.controller.model.Revisions;
import dev.baton.controller.model.Server;
import dev.baton.controller.model.Settings;
import dev.baton.controller.model.Snapshot;
import dev.baton.controller.plan.Action.ApplySettings;
import dev.baton.controller.plan.Action.NoteSettings;
import dev.baton.controller.plan.Action.TrySettings;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * Applies live settings. One server of the target revision tries them first. Only what it accepts is stored with that
 * revision, and only what is stored reaches other servers, or any pod's next start.
 */
final class Configure implements Step {
    // A rejection can pass, as when a disk was full.
    private static final Duration TRY_AGAIN = Duration.ofMinutes(1);

    @Override
    public List<Move> propose(Snapshot snapshot) {
        Revisions revisions = snapshot.revisions();
        Settings wanted = snapshot.desired().settings();
        List<Move> moves = new ArrayList<>();
        boolean onTrial = false;
        if (!isAccepted(snapshot) && revisions.stored().containsKey(revisions.target())) {
            Optional<AppliedSettings.Rejection> rejection = snapshot.members()
                    .filter(member -> member.runs(revisions.target()))
                    .flatMap(member -> member.pod().orElseThrow().notes().settings().rejection().stream())
                    .filter(it -> it.id().equals(wanted.id()))
                    .max(comparing(AppliedSettings.Rejection::at));
            rejection.ifPresent(it -> moves.add(Wait.inCluster(
                    Reason.CONFIG_REJECTED, "the server rejects spec.config (" + it.error() + "). Correct it")));
            onTrial = rejection
                    .filter(it -> !snapshot.hasPassed(TRY_AGAIN, it.at()))
                    .isEmpty();
            List<NoteSettings> notes = onTrial ? missingNotes(snapshot) : List.of();
            moves.addAll(notes);
            if (onTrial && notes.isEmpty()) {
                moves.add(trialServer(snapshot)
                        .filter(member -> member.runs(revisions.target()))
                        .<Move>map(member -> new TrySettings(member, wanted))
                        .orElseGet(() ->
                                Wait.inCluster(Reason.CONVERGING, "spec.config waits for a server to try it on")));
            }
        }
        for (Member member : snapshot.members().filter(Member::isUp).toList()) {
            MemberPod pod = member.pod().orElseThrow();
            Settings accepted = revisions.settingsOf(pod.revision());
            if (revisions.stored().containsKey(pod.revision())
                    && !(onTrial && member.runs(revisions.target()))
                    && lacks(member, accepted)) {
                moves.add(new ApplySettings(member, accepted));
            }
        }
        return moves;
    }

    // Before the stored settings change, every pod must know their names. One that was down while they held would
    // otherwise keep a removed setting that it starts with, from a stale file.
    private static List<NoteSettings> missingNotes(Snapshot snapshot) {
        Settings stored = snapshot.revisions().settingsOf(snapshot.revisions().target());
        List<NoteSettings> notes = new ArrayList<>();
        snapshot.members()
                .filter(member -> member.runs(snapshot.revisions().target()))
                .forEach(member -> {
                    AppliedSettings noted = member.pod().orElseThrow().notes().settings();
                    if (!noted.names().containsAll(stored.values().keySet())) {
                        notes.add(new NoteSettings(member, noted.aboutToTake(stored)));
                    }
                });
        return notes;
    }

    static boolean isAccepted(Snapshot snapshot) {
        return snapshot.revisions()
                .settingsOf(snapshot.revisions().target())
                .equals(snapshot.desired().settings());
    }

    /** The server on which something new is tried: on the target revision if possible, and then a replica. */
    static Optional<Member> trialServer(Snapshot snapshot) {
        return snapshot.members()
                .filter(member -> member.isUp() && !member.podIs(MemberPod::terminating))
                .max(comparing((Member member) ->
                                member.runs(snapshot.revisions().target()))
                        .thenComparing(member -> member.serverIs(Server.Up::isReplica)));
    }

    // Each new process gets them too: it may have started from a file that the kubelet had not yet brought up to date.
    private static boolean lacks(Member member, Settings accepted) {
        AppliedSettings applied = member.pod().orElseThrow().notes().settings();
        Server.Up server = member.up().orElseThrow();
        boolean untouched = accepted.values().isEmpty()
                && applied.names().isEmpty()
                && !server.usage().appendOnly();
        return !untouched
                && !(applied.runId().equals(server.vitals().runId())
                        && applied.id().equals(accepted.id()));
    }
}
