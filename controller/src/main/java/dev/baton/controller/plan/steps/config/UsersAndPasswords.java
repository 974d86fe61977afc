package dev.baton.controller.plan.steps.config;

import dev.baton.controller.model.Snapshot;
import dev.baton.controller.model.desired.Security;
import dev.baton.controller.plan.action.Action;
import dev.baton.controller.plan.action.Proposal;
import dev.baton.controller.plan.action.Reason;
import dev.baton.controller.plan.action.Step;
import dev.baton.controller.plan.query.Deliveries;
import java.util.function.Consumer;

/** Has a server try new users' rules, rotates the system passwords, and names the Secrets that are not usable. */
public record UsersAndPasswords(Snapshot snapshot, Consumer<Proposal> out) implements Step {
    @Override
    public void propose() {
        Security security = snapshot.security();

        security.userProblems().forEach(problem -> out.accept(Reason.SECRET_MISSING.inCluster(problem)));
        if (!security.untried().isEmpty()) {
            // Every revision loads the same ACL. The canary speaks for a new one, so an old one judges while it runs.
            out.accept(snapshot.members()
                    .filter(member -> member.isUp() && snapshot.isOutdated(member))
                    .findFirst()
                    .or(() -> new SettingsTrial(snapshot).server())
                    .<Proposal>map(member -> new Action.TryUsers(member, security.untried()))
                    .orElseGet(() -> Reason.CONVERGING.inCluster("spec.users waits for a server to try it on")));
        }
        if (security.rotating()) {
            out.accept(
                    Deliveries.haveArrived(snapshot)
                            ? new Action.RotatePasswords()
                            : Reason.CONVERGING.inCluster(
                                    "rotating the system passwords, once every server has loaded the last step"));
        }
    }
}
