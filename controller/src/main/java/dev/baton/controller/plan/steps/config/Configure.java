package dev.baton.controller.plan.steps.config;

import dev.baton.controller.model.Snapshot;
import dev.baton.controller.model.desired.Revisions;
import dev.baton.controller.model.member.Member;
import dev.baton.controller.plan.action.Proposal;
import dev.baton.controller.plan.action.Step;
import dev.baton.controller.plan.action.Wait;
import dev.baton.controller.plan.query.DueSettings;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Puts new live settings through a {@link SettingsTrial}, and gives each server its {@link DueSettings}. */
public final class Configure implements Step {
    @Override
    public List<Proposal> propose(Snapshot snapshot) {
        Revisions revisions = snapshot.revisions();
        List<Proposal> proposals = new ArrayList<>();
        boolean onTrial = false;
        if (!snapshot.settingsAreAccepted() && revisions.stored().containsKey(revisions.target())) {
            Optional<Wait> refusal = SettingsTrial.refusal(snapshot);
            onTrial = refusal.isEmpty();
            proposals.addAll(refusal.<List<Proposal>>map(List::of).orElseGet(() -> SettingsTrial.next(snapshot)));
        }
        SettingsTrial.closeIfReverted(snapshot).ifPresent(proposals::add);
        DueSettings due = new DueSettings(snapshot);
        for (Member member : snapshot.members().filter(Member::isUp).toList()) {
            if (!(onTrial && member.runs(revisions.target()))) {
                proposals.addAll(due.proposalsFor(member));
            }
        }
        return proposals;
    }
}
