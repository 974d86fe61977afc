package dev.baton.controller.plan.steps.provision;

import dev.baton.controller.model.Snapshot;
import dev.baton.controller.model.desired.Revision;
import dev.baton.controller.model.desired.ServerSettings;
import dev.baton.controller.model.desired.Settings;
import dev.baton.controller.model.member.Annotation;
import dev.baton.controller.model.member.Member;
import dev.baton.controller.model.member.MemberPod;
import dev.baton.controller.model.server.Replication;
import dev.baton.controller.plan.action.Action;
import dev.baton.controller.plan.action.Proposal;
import dev.baton.controller.plan.action.Step;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;

/**
 * Mends what no restart of a container can. A server that exits as it starts may have been given stored settings that
 * its version does not take, or its files may be damaged. One that runs may have started from files that lack writes.
 */
public record FailedStarts(Snapshot snapshot, Consumer<Proposal> out) implements Step {
    @Override
    public void propose() {
        List<Member> crashing = snapshot.members()
                .filter(member -> !member.isUp() && member.podIs(pod -> pod.exitsAtStart() && !pod.terminating()))
                .toList();

        Optional<Action.StoreSettings> correction = crashing.isEmpty()
                ? Optional.empty()
                : correction(snapshot.target(), crashing)
                        .or(() -> snapshot.revisions().targetWithVolume().flatMap(id -> correction(id, crashing)));
        correction.ifPresentOrElse(
                out, () -> crashing.forEach(member -> replace(member).ifPresent(out)));
        snapshot.members()
                .filter(member ->
                        member.serverIs(up -> up.hasGap(Replication.Gap.DIVERGED_EARLIER)) && !member.isStopping())
                .forEach(member -> out.accept(
                        member.volume().isPresent()
                                ? new Action.SetFilesAside(member, "they lack writes")
                                : new Action.DeletePod(member, "its files lack writes")));
        snapshot.members()
                .filter(member -> member.has(Annotation.SET_ASIDE) && snapshot.serves(member))
                .forEach(member -> out.accept(
                        new Action.Annotate(member, Annotation.SET_ASIDE.removed(), member + " has new files")));
    }

    /** What a member's next pod is told. Files are set aside only while there is a primary to sync from. */
    static Optional<String> setAsideFor(Snapshot snapshot, Member member) {
        return member.recorded(Annotation.SET_ASIDE)
                .filter(request -> snapshot.shardOf(member).hasSteadyPrimary());
    }

    // A revision inherits its first settings. If they keep all
    // its servers from starting, none can try the corrected ones.
    private Optional<Action.StoreSettings> correction(String target, List<Member> crashing) {
        Settings stored = snapshot.revisions().settingsOf(target);
        // Every version takes a maxmemory, and without it a server could start with less, and evict.
        Settings kept = stored.only((name, value) -> name.equals("maxmemory")
                || value.equals(snapshot.desired().settings().values().get(name)));
        boolean noneStarts = crashing.stream().anyMatch(member -> member.runs(target))
                && snapshot.members().noneMatch(member -> member.runs(target) && member.isUp());
        return noneStarts && !kept.equals(stored)
                ? Optional.of(new Action.StoreSettings(target, kept))
                : Optional.empty();
    }

    private Optional<Action> replace(Member member) {
        MemberPod pod = member.pod().orElseThrow();
        Optional<Revision> revision = snapshot.revisions().find(pod.revision());
        boolean anotherCopy = snapshot.shardOf(member).hasSteadyPrimary();
        if (revision.isEmpty() || (member.volume().isEmpty() && !anotherCopy)) {
            return Optional.empty();
        }
        // The kubelet would wait up to five minutes before it tried them.
        Settings now = ServerSettings.of(revision.get(), snapshot.settingsOf(pod));
        if (!member.settings().id().equals(now.id())) {
            return Optional.of(new Action.DeletePod(member, "its server cannot start, and may with a new pod"));
        }
        // On a revision that has yet to prove itself, the files are not the likely cause.
        if (!anotherCopy || !snapshot.revisions().proofs().containsKey(pod.revision())) {
            return Optional.empty();
        }
        // Each is tried once. If the next pod fails too, a person must look.
        if (member.volume().isEmpty()) {
            return member.recorded(Annotation.LISTED_AT)
                    .map(once -> new Action.DeletePod(member, "its server no longer starts"));
        }
        boolean tried = member.has(Annotation.SET_ASIDE)
                && member.recorded(Annotation.SET_ASIDE).equals(member.recorded(Annotation.SETS_ASIDE));
        return tried
                ? Optional.empty()
                : Optional.of(new Action.SetFilesAside(member, "its server cannot start with them"));
    }
}
