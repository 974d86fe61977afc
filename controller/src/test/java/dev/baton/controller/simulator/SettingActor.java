package dev.baton.controller.simulator;

import dev.baton.acl.UserLine;
import dev.baton.controller.model.Snapshot;
import dev.baton.controller.model.desired.Settings;
import dev.baton.controller.model.member.Annotation;
import dev.baton.controller.model.member.AppliedSettings;
import dev.baton.controller.model.member.Member;
import dev.baton.controller.plan.action.Action.TrySettings;
import dev.baton.controller.plan.action.Reason;
import java.util.List;

/** The part of {@link Actor} that tries and applies settings and users. */
record SettingActor(World world, Snapshot snapshot, Referee referee, Runnable betweenCalls) {
    void trySettings(TrySettings trial, Valkey valkey) {
        world.kube.trials.put(valkey.pod.revisionId, trial.trial());
        betweenCalls.run();
        if (!apply(trial.member(), valkey, trial.settings())) {
            valkey.pod.annotate(Annotation.SETTINGS.to(trial.member().settings()));
            betweenCalls.run();
            world.kube.trials.put(valkey.pod.revisionId, trial.trial().rejectedWith("ERR"));
        }
    }

    /** One {@code CONFIG SET}, which takes all or nothing. A name that is not in it keeps its value. */
    boolean apply(Member member, Valkey valkey, Settings settings) {
        AppliedSettings pending = member.settings().aboutToTake(settings);
        valkey.pod.annotate(Annotation.SETTINGS.to(pending));
        betweenCalls.run();
        if (Spec.isRejected(settings)) {
            return false;
        }
        long maxBytes = valkey.maxBytes();
        pending.names().forEach(valkey.settings::remove);
        valkey.settings.remove("appendonly");
        valkey.settings.putAll(settings.values());
        referee.afterConfiguring(valkey, maxBytes);
        betweenCalls.run();
        valkey.pod.annotate(Annotation.SETTINGS.to(pending.taken(valkey.runId, settings)));
        return true;
    }

    void tryUsers(List<UserLine> users) {
        String rules = users.getFirst().rules().getFirst();
        if (rules.equals(Spec.REJECTED)) {
            throw new Actor.Failed(Reason.USER_REJECTED, "ERR Error in ACL SETUSER modifier");
        }
        betweenCalls.run();
        world.kube.triedRules = rules;
    }
}
