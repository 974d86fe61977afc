package dev.baton.controller.act;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.baton.acl.Command;
import dev.baton.controller.kube.Labels;
import dev.baton.controller.kube.ServerContainer;
import dev.baton.controller.model.desired.Revision;
import dev.baton.controller.model.desired.Revisions;
import dev.baton.controller.model.desired.ServerSettings;
import dev.baton.controller.model.desired.Settings;
import dev.baton.controller.model.member.Annotation;
import dev.baton.controller.model.member.AppliedSettings;
import dev.baton.controller.model.member.Member;
import dev.baton.controller.model.member.PendingResize;
import dev.baton.controller.model.member.ServerStart;
import dev.baton.controller.observe.InfoReply;
import dev.baton.controller.observe.Observation;
import dev.baton.controller.plan.action.Action;
import dev.baton.controller.plan.action.Reason;
import dev.baton.controller.render.pod.ConfigFiles;
import dev.baton.controller.valkey.Request;
import dev.baton.controller.valkey.ValkeyException;
import io.fabric8.kubernetes.client.KubernetesClientException;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** Changes a pod without replacing it. What Kubernetes refuses is noted on the pod, which is then replaced after all. */
record InPlaceActions(Api api, Observation.Seen seen) {
    private static final Set<Integer> REFUSALS = Set.of(400, 403, 404, 405, 422);

    void stop(Action.StopServer stop) throws ActionException, ValkeyException {
        Member member = stop.member();
        String revision = stop.restart().revision();
        new MemberActions(api, seen.snapshot()).tryAdmission(member, revision);
        api.tryEviction(member);
        try {
            api.tryPatch(member, startPatch(member, revision, stop.restart().start()));
        } catch (KubernetesClientException e) {
            throw refused(member, "Kubernetes refuses to change it", e);
        }
        Optional<Member> primary = seen.snapshot().shardOf(member).primary();
        if (primary.isPresent() && !stop.forPrimary().values().isEmpty()) {
            new SettingActions(api, seen).override(primary.get(), stop.forPrimary());
        }
        ObjectNode patch = Api.patch(Annotation.RESTART.to(stop.restart()));
        patch.withObject("/metadata/labels").put(Labels.RESTARTING, "true");
        api.patchPod(member, patch);
        // Kubernetes counts a budget again only when a pod changes that is still in it.
        primary.ifPresent(it -> api.annotate(
                it, Annotation.RECOUNT.to(member + " " + stop.restart().start())));
        if (member.isUp()) {
            shutDown(member);
        }
    }

    // Only now does the budget keep a drain from taking the primary.
    private void shutDown(Member member) throws ActionException, ValkeyException {
        new ServerActions(api, seen).confirmPrimary(member);

        // From here on nobody would see it fail to apply a write, so it must then end without saving.
        new SettingActions(api, seen)
                .override(member, new Settings(Map.of("propagation-error-behavior", "panic-on-replicas")));
        InfoReply info = InfoReply.parse(seen.connection(member)
                .send(Request.of(Command.INFO, "replication", "stats"))
                .text());
        if (member.answer().isReplica() && (info.isPrimary() || info.hasFailedToApply())) {
            throw new ActionException(
                    Reason.ACTION_FAILED, member + " has just taken over, or failed to apply a write");
        }
        seen.maintainer(member).sendLast(Request.of(Command.SHUTDOWN, "SAVE"));
    }

    void start(Action.StartServer start) {
        api.patchPod(start.member(), startPatch(start.member(), start.revision(), start.start()));
    }

    private ObjectNode startPatch(Member member, String id, int number) {
        Revision revision = revision(id);
        AppliedSettings inFile = AppliedSettings.inFile(
                ServerSettings.of(revision, seen.snapshot().revisions().settingsOf(id)));
        ObjectNode patch = moveTo(
                id,
                Api.patch(
                        Annotation.START.to(new ServerStart(number, revision.image())),
                        Annotation.SETTINGS.to(inFile)));
        // A webhook may have rewritten the image, and writing it back would restart the container for nothing.
        if (member.recorded(Annotation.START)
                .filter(last -> last.image().equals(revision.image()))
                .isEmpty()) {
            server(patch).put("image", revision.image());
            Api.add(
                    patch,
                    Annotation.FORMER_CONTAINER.to(member.pod().orElseThrow().since()));
        }
        return patch;
    }

    void resize(Action.Resize resize) throws ActionException {
        Member member = resize.member();
        String id = resize.resize().revision();
        api.annotate(
                member,
                Annotation.RESIZE.to(
                        new PendingResize(id, false, resize.resize().maxmemory())));
        if (!resize.resize().asked()) {
            return;
        }
        Revision revision = revision(id);
        ObjectNode patch = Api.patch();
        ObjectNode resources = server(patch).putObject("resources");
        for (String name : Revision.RESIZABLE) {
            revision.request(name)
                    .ifPresent(amount -> resources.withObject("/requests").put(name, amount));
            Optional.ofNullable(revision.limits().get(name))
                    .ifPresent(amount -> resources.withObject("/limits").put(name, amount));
        }
        try {
            api.resize(member, patch);
        } catch (KubernetesClientException e) {
            throw refused(member, "Kubernetes does not resize it", e);
        }
        api.annotate(member, Annotation.RESIZE.to(resize.resize()));
    }

    // The old limit is recorded first, since that is what keeps maxmemory from following the new one.
    void raiseMemory(Member member, long bytes) {
        long former = member.pod().orElseThrow().limits().memory().orElseThrow();
        if (!member.has(Annotation.SIZED_FOR)) {
            api.annotate(member, Annotation.SIZED_FOR.to(former));
        }
        ObjectNode patch = Api.patch();
        ObjectNode resources = server(patch).putObject("resources");
        resources.putObject("limits").put("memory", String.valueOf(bytes));
        resources
                .putObject("requests")
                .put(
                        "memory",
                        seen.snapshot().desired().revision().request("memory").orElseThrow());
        api.resize(member, patch);
        api.annotate(member, Annotation.RESIZED.to(bytes));
    }

    void end(Action.EndChange end) {
        Member member = end.member();
        ObjectNode patch = Api.patch(
                Annotation.RESTART.removed(),
                Annotation.PROBED.removed(),
                Annotation.FORMER_CONTAINER.removed(),
                Annotation.CHANGED_AT.to(seen.snapshot().now()));
        end.failure().ifPresent(why -> Api.add(patch, Annotation.NEEDS_NEW_POD.to(why)));
        if (end.endsResize()) {
            Stream.of(Annotation.RESIZE, Annotation.RESIZED, Annotation.SIZED_FOR)
                    .forEach(note -> Api.add(patch, note.removed()));
        }
        patch.withObject("/metadata/labels").putNull(Labels.RESTARTING);
        api.patchPod(member, moveTo(end.revision(), patch));
    }

    private ObjectNode moveTo(String id, ObjectNode patch) {
        Revisions revisions = seen.snapshot().revisions();
        patch.withObject("/metadata/labels").put(Labels.REVISION, id);
        revisions
                .find(id)
                .ifPresent(revision -> ConfigFiles.annotations(revision, revisions.settingsOf(id))
                        .forEach(patch.withObject("/metadata/annotations")::put));
        return patch;
    }

    private ActionException refused(Member member, String what, KubernetesClientException e) {
        if (!REFUSALS.contains(e.getCode())) {
            throw e;
        }
        String why = what + " (" + ApiError.message(e) + ")";
        api.patchPod(member, Api.patch(Annotation.NEEDS_NEW_POD.to(why), Annotation.RESIZE.removed()));
        return new ActionException(Reason.ACTION_FAILED, member + " needs a new pod, since " + why);
    }

    private static ObjectNode server(ObjectNode patch) {
        return patch.withArray("/spec/containers").addObject().put("name", ServerContainer.NAME);
    }

    private Revision revision(String id) {
        return seen.snapshot()
                .revisions()
                .find(id)
                .orElseThrow(() -> new KubernetesClientException("its revision is gone"));
    }
}
