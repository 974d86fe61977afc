package dev.baton.controller.plan.steps.roll;

import static java.util.function.Predicate.not;

import dev.baton.controller.model.Snapshot;
import dev.baton.controller.model.desired.Settings;
import dev.baton.controller.model.member.Annotation;
import dev.baton.controller.model.member.Member;
import dev.baton.controller.model.member.MemberPod;
import dev.baton.controller.model.member.PendingRestart;
import dev.baton.controller.model.member.ServerStart;
import dev.baton.controller.model.server.Server;
import dev.baton.controller.plan.action.Action;
import dev.baton.controller.plan.action.Proposal;
import dev.baton.controller.plan.action.Step;
import dev.baton.controller.plan.query.Backlogs;
import dev.baton.controller.plan.query.Ways;
import java.util.Optional;
import java.util.function.Consumer;

/**
 * Sees a restart in place through, once {@link Roll} has stopped the server. Nothing holds this back.
 *
 * <ol>
 *   <li>The server saves and ends. Only then does its pod get the new config and image, so a save is never cut short.
 *   <li>The start script starts it again, or the kubelet does if the image is new.
 *   <li>Once it serves, it counts toward its disruption budget again.
 * </ol>
 *
 * A server that does anything else keeps running, and its member gets a new pod.
 */
public record InPlaceRestarts(Snapshot snapshot, Consumer<Proposal> out) implements Step {
    @Override
    public void propose() {
        snapshot.everyMember()
                .filter(member -> !member.isStopping())
                .forEach(member -> member.recorded(Annotation.RESTART)
                        .flatMap(restart -> next(member, restart))
                        .ifPresent(out));
    }

    /** Stops a member's server, unless it is still on its way from an earlier stop. */
    static Optional<Action> begin(Snapshot snapshot, Member member) {
        int last = lastStart(member);
        boolean settled = member.recorded(Annotation.RESTART)
                        .filter(it -> it.start() > last)
                        .isEmpty()
                && (member.serverIs(up -> up.access().start() == last)
                        || member.trouble().isPresent());
        Settings forPrimary =
                snapshot.shardOf(member).primary().map(Backlogs::forRestart).orElse(Settings.NONE);
        return settled
                        && !Seeds.mayLeadTo(snapshot, member)
                        && !snapshot.shardOf(member).isStillPaused(member)
                ? Optional.of(new Action.StopServer(
                        member,
                        new PendingRestart(snapshot.target(), last + 1),
                        Ways.why(snapshot, member),
                        forPrimary))
                : Optional.empty();
    }

    private Optional<Action> next(Member member, PendingRestart restart) {
        if (restart.start() > lastStart(member)) {
            if (member.isUp()) {
                return fail(member, member.revision(), "its server did not save and stop");
            }
            // After another edit it comes back as it was, and the roll decides anew.
            String revision = restart.revision().equals(snapshot.target()) ? restart.revision() : member.revision();
            boolean stopped = member.isDown() || member.isSilent(Server.Silence.NOT_LISTENING);
            return stopped ? Optional.of(new Action.StartServer(member, revision, restart.start())) : Optional.empty();
        }
        if (restart.start() < lastStart(member)) {
            return member.isUp()
                    ? fail(member, "", "it was started again on the last proven revision")
                    : Optional.empty();
        }
        if (goesBack(snapshot, member)) {
            return fallback(snapshot, member)
                    .map(proven -> new Action.StartServer(member, proven, restart.start() + 1));
        }
        if (member.serverIs(up -> up.access().start() != restart.start())) {
            return fail(member, "", "its server started before its new config had arrived");
        }
        if (!snapshot.serves(member)) {
            return Optional.empty();
        }
        if (member.podIs(pod -> member.recorded(Annotation.FORMER_CONTAINER).equals(Optional.of(pod.since())))) {
            return Optional.empty();
        }
        if (member.podIs(MemberPod::ready)) {
            return Optional.of(new Action.EndChange(member, member.revision(), Optional.empty()));
        }
        // Touching a pod that is not ready makes the kubelet probe it at once.
        String run = member.answer().runId();
        boolean prompted = member.recorded(Annotation.PROBED).equals(Optional.of(run));
        return prompted
                ? Optional.empty()
                : Optional.of(new Action.Annotate(member, Annotation.PROBED.to(run), member + " has synced"));
    }

    /** Whether it cannot start, and its file may be the last copy. That would go with its pod, so it returns to what worked. */
    static boolean goesBack(Snapshot snapshot, Member member) {
        return member.hasSavedInItsPod()
                && member.trouble().isPresent()
                && !snapshot.shardOf(member).hasSteadyPrimary()
                && fallback(snapshot, member).filter(not(member::runs)).isPresent()
                && member.recorded(Annotation.RESTART)
                        .filter(it -> it.start() == lastStart(member))
                        .isPresent();
    }

    // A cluster that was edited as it formed may have no proven revision.
    private static Optional<String> fallback(Snapshot snapshot, Member stuck) {
        return snapshot.revisions()
                .lastProven()
                .or(() -> snapshot.members()
                        .filter(member -> member.isUp() || member.held().isPresent())
                        .map(Member::revision)
                        .filter(not(stuck::runs))
                        .findFirst());
    }

    private static Optional<Action> fail(Member member, String revision, String why) {
        return Optional.of(new Action.EndChange(member, revision, Optional.of(why)));
    }

    private static int lastStart(Member member) {
        return member.recorded(Annotation.START).map(ServerStart::number).orElse(0);
    }
}
