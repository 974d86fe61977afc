package dev.baton.controller.plan.steps.config;

import dev.baton.controller.model.Snapshot;
import dev.baton.controller.model.desired.Revisions;
import dev.baton.controller.model.member.Member;
import dev.baton.controller.plan.action.Proposal;
import dev.baton.controller.plan.action.Step;
import dev.baton.controller.plan.action.Wait;
import dev.baton.controller.plan.query.DueSettings;
import java.util.Optional;
import java.util.function.Consumer;

/** Puts new live settings through a {@link SettingsTrial}, and gives each server its {@link DueSettings}. */
public record Configure(Snapshot snapshot, Consumer<Proposal> out) implements Step {
    @Override
    public void propose() {
        Revisions revisions = snapshot.revisions();

        SettingsTrial trial = new SettingsTrial(snapshot);
        boolean onTrial = false;
        if (!snapshot.settingsAreAccepted() && revisions.stored().containsKey(revisions.target())) {
            Optional<Wait> refusal = trial.refusal();
            onTrial = refusal.isEmpty();
            refusal.ifPresentOrElse(out, () -> trial.next().forEach(out));
        }
        trial.closeIfReverted().ifPresent(out);
        DueSettings due = new DueSettings(snapshot);
        for (Member member : snapshot.members().filter(Member::isUp).toList()) {
            if (!(onTrial && member.runs(revisions.target()))) {
                due.proposalsFor(member).forEach(out);
            }
        }
    }
}
