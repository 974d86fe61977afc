package dev.baton.controller.plan.steps.config;

import static java.util.Comparator.comparing;

import dev.baton.controller.model.Snapshot;
import dev.baton.controller.model.desired.ScriptDelivery;
import dev.baton.controller.model.member.Annotation;
import dev.baton.controller.model.member.Member;
import dev.baton.controller.model.member.MemberPod;
import dev.baton.controller.plan.action.Action;
import dev.baton.controller.plan.action.Proposal;
import dev.baton.controller.plan.action.Reason;
import dev.baton.controller.plan.action.Step;
import java.util.Optional;
import java.util.function.Consumer;

/**
 * A new operator's pod scripts reach one replica first, and the rest once it has passed its probe with them. No pod
 * restarts. If they fail, every other pod keeps the scripts that it has.
 */
public record ScriptsTrial(Snapshot snapshot, Consumer<Proposal> out) implements Step {
    @Override
    public void propose() {
        String reach = snapshot.scripts().reach();
        Optional<Member> canary = snapshot.members()
                .filter(member -> member.hasAddress(reach) && !member.podIs(ScriptsTrial::isOutOfReach))
                .findFirst();
        if (reach.equals(ScriptDelivery.EVERYONE)) {
            snapshot.members()
                    .filter(it -> it.isUp() && !it.isStopping() && !hasThem(it))
                    .forEach(this::await);
        } else if (canary.filter(it -> hasThem(it) && isHealthy(it)).isPresent()
                || (canary.isEmpty() && snapshot.members().noneMatch(Member::isReady))) {
            out.accept(new Action.DeliverScripts(Optional.empty()));
        } else if (canary.isPresent()) {
            await(canary.get());
        } else {
            Optional<Member> first = snapshot.members()
                    .filter(this::isHealthy)
                    .max(comparing(it -> it.answer().isReplica()));
            out.accept(
                    first.isPresent()
                            ? new Action.DeliverScripts(first)
                            : Reason.CONVERGING.inCluster("new pod scripts wait for a member to try them on"));
        }
    }

    private void await(Member member) {
        String edition = snapshot.scripts().edition();
        // Touching a pod makes the kubelet deliver its files now.
        if (snapshot.drift().isEmpty()
                && member.isUp()
                && !member.recorded(Annotation.SCRIPTS).equals(Optional.of(edition))) {
            out.accept(new Action.Annotate(member, Annotation.SCRIPTS.to(edition), "delivering scripts to " + member));
        }
        out.accept(Reason.CONVERGING.at(member, member + " has yet to pass its probe with the new pod scripts"));
    }

    // That is no fault of the scripts, so another member may try them.
    private static boolean isOutOfReach(MemberPod pod) {
        return pod.location().lost()
                || (pod.stage() == MemberPod.Stage.UNSCHEDULED && pod.trouble().isPresent());
    }

    private boolean hasThem(Member member) {
        return member.serverIs(
                up -> up.access().scripts().equals(snapshot.scripts().edition()));
    }

    private boolean isHealthy(Member member) {
        return snapshot.serves(member) && member.isReady();
    }
}
