package dev.baton.controller.act;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.baton.acl.AclFile;
import dev.baton.acl.Command;
import dev.baton.acl.UserLine;
import dev.baton.controller.model.desired.Revision;
import dev.baton.controller.model.desired.ScriptDelivery;
import dev.baton.controller.model.desired.Settings;
import dev.baton.controller.model.member.Annotation;
import dev.baton.controller.model.member.AppliedSettings;
import dev.baton.controller.model.member.Member;
import dev.baton.controller.model.member.MemberPod;
import dev.baton.controller.observe.Observation;
import dev.baton.controller.plan.action.Action;
import dev.baton.controller.plan.action.Reason;
import dev.baton.controller.render.pod.ConfigFiles;
import dev.baton.controller.render.pod.ValkeyConf;
import dev.baton.controller.valkey.Connection;
import dev.baton.controller.valkey.Request;
import dev.baton.controller.valkey.ValkeyException;
import io.fabric8.kubernetes.api.model.ConfigMap;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** Gives running servers their settings, and tries out settings and users before any pod may start with them. */
record SettingActions(Api api, Observation.Seen seen) {
    /** One {@code CONFIG SET} takes all or nothing, so a rejected value changes no server and reaches no file. */
    void trySettings(Action.TrySettings attempt) throws ValkeyException {
        Member member = attempt.member();
        String revision = revision(member).id();
        api.annotateRevision(revision, Annotation.TRIAL.to(attempt.trial()));
        try {
            apply(member, attempt.settings());
        } catch (ValkeyException e) {
            if (!e.reply().startsWith("ERR")) {
                throw e;
            }
            note(member, member.settings());
            api.annotateRevision(revision, Annotation.TRIAL.to(attempt.trial().rejectedWith(e.reply())));
        }
    }

    void store(Action.StoreSettings store) {
        Revision revision = seen.snapshot().revisions().find(store.revision()).orElseThrow();
        ObjectNode patch = Api.patch(Annotation.TRIAL.removed());
        ConfigFiles.of(revision, store.settings()).forEach(patch.withObject("/data")::put);
        api.merge(new ConfigMap(), api.cluster().revisionConfigMap(store.revision()), patch);
    }

    /** Gives a server settings that the next {@link #apply} takes back. */
    void override(Member member, Settings settings) throws ValkeyException {
        // Whatever the snapshot shows: this pass may have changed the note since.
        note(member, member.settings().aboutToTake(settings));
        set(member, settings.values());
    }

    // The names are noted first, so that they are put back even if the operator dies here and the spec is reverted.
    void apply(Member member, Settings settings) throws ValkeyException {
        AppliedSettings pending = member.settings().aboutToTake(settings);
        if (!pending.equals(member.settings())) {
            note(member, pending);
        }
        Map<String, String> values = ValkeyConf.toApply(revision(member), settings, pending.names());
        while (true) {
            try {
                set(member, values);
                break;
            } catch (ValkeyException e) {
                // A name that this version lacks has never been set, so there is nothing to put back.
                if (!values.keySet()
                        .removeIf(name -> !settings.values().containsKey(name)
                                && e.reply().startsWith("ERR Unknown option")
                                && e.reply().endsWith("'" + name + "'"))) {
                    throw e;
                }
            }
        }
        note(member, pending.taken(member.answer().runId(), settings));
    }

    private void note(Member member, AppliedSettings settings) {
        api.annotate(member, Annotation.SETTINGS.to(settings));
    }

    void deliverScripts(Optional<Member> canary) {
        String reach = canary.flatMap(Member::pod).map(MemberPod::announces).orElse(ScriptDelivery.EVERYONE);
        ScriptDelivery delivery = new ScriptDelivery(seen.snapshot().scripts().edition(), reach);
        api.annotate(api.cluster().scriptsConfigMap(), Annotation.DELIVERY.to(delivery));
    }

    private void set(Member member, Map<String, String> values) throws ValkeyException {
        List<String> arguments = new ArrayList<>();
        values.forEach((name, value) -> arguments.addAll(List.of(name, value)));
        seen.maintainer(member).send(new Request(Command.CONFIG_SET, arguments));
    }

    void tryUsers(Member member, List<UserLine> users) throws ValkeyException, ActionException {
        Set<String> accepted = new HashSet<>();
        List<String> rejected = new ArrayList<>();
        Connection maintainer = seen.maintainer(member);
        for (UserLine user : users) {
            List<String> arguments = new ArrayList<>(List.of(AclFile.TRIAL_USER, "reset"));
            arguments.addAll(user.rules());
            arguments.add("off");
            Request delete = Request.of(Command.ACL_DELUSER, AclFile.TRIAL_USER);
            try {
                maintainer.send(List.of(new Request(Command.ACL_SETUSER, arguments), delete));
                accepted.add(user.rulesId());
            } catch (ValkeyException e) {
                if (!e.reply().startsWith("ERR")) {
                    throw e;
                }
                rejected.add("the server rejects the rules of user " + user.name() + " (" + e.reply() + ")");
            }
        }
        // The next pass moves these into the ACL, which from then on vouches for them.
        if (!accepted.isEmpty()) {
            api.annotate(api.cluster().specConfigMap(), Annotation.TRIED_RULES.to(accepted));
        }
        if (!rejected.isEmpty()) {
            throw new ActionException(Reason.USER_REJECTED, String.join("; ", rejected) + ". Correct spec.users");
        }
    }

    private Revision revision(Member member) {
        return seen.snapshot().revisionOf(member).orElseThrow();
    }
}
