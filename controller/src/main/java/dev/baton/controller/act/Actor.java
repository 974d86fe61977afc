package dev.baton.controller.act;

import static java.util.Comparator.comparing;
import static java.util.Objects.requireNonNull;

import dev.baton.acl.UserLine;
import dev.baton.controller.kube.Annotation;
import dev.baton.controller.model.ClusterId;
import dev.baton.controller.model.desired.Drift;
import dev.baton.controller.model.desired.Settings;
import dev.baton.controller.model.member.AppliedSettings;
import dev.baton.controller.model.member.HandOverRecord;
import dev.baton.controller.model.member.Member;
import dev.baton.controller.model.member.MemberRecord;
import dev.baton.controller.model.member.SyncBaseline;
import dev.baton.controller.model.server.ClusterNode;
import dev.baton.controller.model.server.Server;
import dev.baton.controller.observe.Observation;
import dev.baton.controller.plan.action.Action;
import dev.baton.controller.plan.action.Action.AddMember;
import dev.baton.controller.plan.action.Action.Apply;
import dev.baton.controller.plan.action.Action.ApplyReclaimPolicy;
import dev.baton.controller.plan.action.Action.ApplySettings;
import dev.baton.controller.plan.action.Action.AskForReport;
import dev.baton.controller.plan.action.Action.AssignSlots;
import dev.baton.controller.plan.action.Action.Chore;
import dev.baton.controller.plan.action.Action.ClearPendingStart;
import dev.baton.controller.plan.action.Action.ClearRequest;
import dev.baton.controller.plan.action.Action.ClearSetAside;
import dev.baton.controller.plan.action.Action.ClearStartSignal;
import dev.baton.controller.plan.action.Action.CloseSlot;
import dev.baton.controller.plan.action.Action.CreatePod;
import dev.baton.controller.plan.action.Action.CreateVolume;
import dev.baton.controller.plan.action.Action.DeletePod;
import dev.baton.controller.plan.action.Action.DeleteRevision;
import dev.baton.controller.plan.action.Action.DeleteService;
import dev.baton.controller.plan.action.Action.DeleteVolume;
import dev.baton.controller.plan.action.Action.DeliverAcl;
import dev.baton.controller.plan.action.Action.FinishSlot;
import dev.baton.controller.plan.action.Action.Forget;
import dev.baton.controller.plan.action.Action.GrowVolume;
import dev.baton.controller.plan.action.Action.HandOver;
import dev.baton.controller.plan.action.Action.Keep;
import dev.baton.controller.plan.action.Action.Lead;
import dev.baton.controller.plan.action.Action.MeasureSlots;
import dev.baton.controller.plan.action.Action.Meet;
import dev.baton.controller.plan.action.Action.Migrate;
import dev.baton.controller.plan.action.Action.Promote;
import dev.baton.controller.plan.action.Action.Prove;
import dev.baton.controller.plan.action.Action.RaiseEpoch;
import dev.baton.controller.plan.action.Action.RecordListed;
import dev.baton.controller.plan.action.Action.RecordLoss;
import dev.baton.controller.plan.action.Action.RecordRedirects;
import dev.baton.controller.plan.action.Action.RecordSettings;
import dev.baton.controller.plan.action.Action.RecordSyncs;
import dev.baton.controller.plan.action.Action.Relabel;
import dev.baton.controller.plan.action.Action.Release;
import dev.baton.controller.plan.action.Action.Replicate;
import dev.baton.controller.plan.action.Action.Restart;
import dev.baton.controller.plan.action.Action.RestoreService;
import dev.baton.controller.plan.action.Action.Retire;
import dev.baton.controller.plan.action.Action.RotatePasswords;
import dev.baton.controller.plan.action.Action.Route;
import dev.baton.controller.plan.action.Action.SetFilesAside;
import dev.baton.controller.plan.action.Action.StoreSettings;
import dev.baton.controller.plan.action.Action.TrySettings;
import dev.baton.controller.plan.action.Action.TryUsers;
import dev.baton.controller.plan.action.Action.Withdraw;
import dev.baton.controller.plan.action.Effect;
import dev.baton.controller.plan.action.Effect.EndsPod;
import dev.baton.controller.plan.action.Effects;
import dev.baton.controller.plan.action.Reason;
import dev.baton.controller.plan.action.Wait;
import dev.baton.controller.valkey.ValkeyException;
import io.fabric8.kubernetes.api.model.ConfigMap;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.PersistentVolumeClaim;
import io.fabric8.kubernetes.api.model.Service;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BooleanSupplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.slf4j.event.Level;

/** Carries out one pass's actions, in order. One that fails does not stop the rest: none depends on an earlier one. */
public final class Actor {
    private static final Logger LOG = LoggerFactory.getLogger(Actor.class);

    private final Observation.Seen seen;
    private final Api api;
    private final MemberActions members;
    private final ServerActions servers;
    private final SlotActions slots;
    private final SettingActions settings;

    public Actor(KubernetesClient client, Observation.Seen seen) {
        this.seen = seen;
        api = new Api(client, seen.snapshot().cluster());
        members = new MemberActions(api, seen.snapshot());
        servers = new ServerActions(api, seen);
        slots = new SlotActions(seen);
        settings = new SettingActions(api, seen);
    }

    /** Stops before the next action once {@code mayAct} is false, since another operator may then be about to begin. */
    public Outcome carryOut(List<Action> actions, BooleanSupplier mayAct) {
        List<Action> done = new ArrayList<>();
        List<Wait> failures = new ArrayList<>();
        for (Action action : urgentFirst(actions)) {
            if (!mayAct.getAsBoolean()) {
                break;
            }
            try {
                carryOut(action);
                done.add(action);
                log(action);
            } catch (ActionException e) {
                failures.add(e.asWait(action));
            } catch (ValkeyException e) {
                failures.add(failure(action, e));
            } catch (KubernetesClientException e) {
                failures.add(failure(action, ApiError.message(e)));
            }
        }
        return new Outcome(done, failures);
    }

    // Restoring a Service can wait seconds for its address. A member
    // is still retired only after that, or it would get a new one.
    private static List<Action> urgentFirst(List<Action> actions) {
        return actions.stream()
                .sorted(comparing(action -> action instanceof RestoreService || action instanceof Retire))
                .toList();
    }

    private void carryOut(Action action) throws ActionException, ValkeyException {
        ClusterId cluster = seen.snapshot().cluster();
        for (Effect effect : Effects.of(action, seen.snapshot())) {
            if (effect instanceof EndsPod(Member leaving)) {
                servers.confirmPrimary(leaving);
            }
        }
        switch (action) {
            case Apply(Drift drift) ->
                correct(drift, requireNonNull(seen.rendering().drifted().get(drift)));
            case GrowVolume(Member member) -> members.growVolume(member);
            case Relabel(Member member) -> members.relabel(member);
            case TrySettings trial -> settings.trySettings(trial);
            case StoreSettings store -> settings.store(store);
            case MeasureSlots measure ->
                api.noteOnPod(measure.member(), Annotation.SLOT_SIZES, Annotation.write(slots.measure(measure)));
            case SetFilesAside aside -> members.setFilesAside(aside.member());
            case ClearSetAside(Member member) ->
                api.annotate(new PersistentVolumeClaim(), member.id().name(), Annotation.SET_ASIDE.key(), null);
            case ApplySettings(Member member, Settings accepted) -> settings.apply(member, accepted);
            case RecordSettings(Member member, AppliedSettings note) ->
                api.noteOnPod(member, Annotation.SETTINGS, Annotation.write(note));
            case TryUsers(Member member, List<UserLine> users) -> settings.tryUsers(member, users);
            case RotatePasswords rotate ->
                api.update(seen.rendering().rotatedPasswords().get());
            case Lead(Member member) -> api.noteOnPod(member, Annotation.LEADS, "yes");
            case Route(Member member) -> members.route(member);
            case Withdraw(Member member) -> members.withdraw(member);
            case RecordListed(Member member, Instant at) -> api.noteOnPod(member, Annotation.LISTED_AT, at.toString());
            case Migrate migrate -> slots.migrate(migrate);
            case FinishSlot finish -> slots.finish(finish);
            case CloseSlot(Member member, int slot) -> slots.setSlot(member, slot, "STABLE");
            case RecordSyncs(Member member, SyncBaseline baseline) ->
                api.noteOnPod(member, Annotation.SYNC_BASELINE, Annotation.write(baseline));
            case AddMember add -> members.add(add);
            case RestoreService(Member member) -> members.restoreService(member);
            case CreateVolume(Member member) -> members.createVolume(member);
            case CreatePod create -> members.createPod(create);
            case ApplyReclaimPolicy(Member member) -> members.applyReclaimPolicy(member);
            case DeliverAcl(Member member) ->
                api.noteOnPod(member, Annotation.ACL_VERSION, seen.snapshot().aclVersion());
            case Restart restart -> members.restart(restart.member(), restart.revision());
            case Retire retire -> members.retire(retire.member());
            case DeletePod delete -> api.removePod(delete.member());
            case Meet(Member member, Member other) -> servers.meet(member, other);
            case Replicate(Member member, Member primary) -> servers.replicate(member, primary);
            case Forget(Member member, ClusterNode node) -> servers.forget(member, node);
            case RaiseEpoch(Member member) -> servers.raiseEpoch(member);
            case AssignSlots assign -> servers.assignSlots(assign);
            case HandOver handOver -> servers.handOver(handOver);
            case Promote promote -> servers.promote(promote);
            case AskForReport(Member member) -> api.noteOnPod(member, Annotation.START_SIGNAL, MemberRecord.REPORT);
            case Release release ->
                api.noteOnPod(
                        release.member(),
                        Annotation.START_SIGNAL,
                        Annotation.writeRelease(release.token(), release.successor()));
            case ClearStartSignal(Member member) -> api.noteOnPod(member, Annotation.START_SIGNAL, null);
            case RecordRedirects(Member member, HandOverRecord record) -> api.noteOnPod(member, record);
            case Prove(String revision, long proof) ->
                api.annotate(
                        new ConfigMap(),
                        cluster.revisionConfigMap(revision),
                        Annotation.PROOF.key(),
                        String.valueOf(proof));
            case ClearPendingStart(Member member) ->
                api.annotate(new Service(), member.id().name(), Annotation.PENDING_START.key(), null);
            case Keep(Member member) ->
                api.annotate(new Service(), member.id().name(), Annotation.TEMPORARY.key(), null);
            case DeleteVolume(Member member) ->
                api.delete(PersistentVolumeClaim.class, member.id().name());
            case DeleteService(Member member) ->
                api.delete(Service.class, member.id().name());
            case DeleteRevision(String revision) -> api.delete(ConfigMap.class, cluster.revisionConfigMap(revision));
            case ClearRequest clear -> api.clearRequest(clear.annotation(), clear.inUse(), seen.resourceVersion());
            case RecordLoss loss -> {
                // Status records it.
            }
        }
    }

    private void correct(Drift drift, HasMetadata object) throws ActionException {
        switch (drift.state()) {
            case MISSING -> api.create(object);
            case CHANGED -> api.update(object);
            case SURPLUS -> api.delete(object.getClass(), drift.name());
            case ORPHANED -> api.setOwners(object);
        }
    }

    private Wait failure(Action action, ValkeyException e) {
        return seen.snapshot()
                .everyMember()
                .filter(member -> e.kind() == Server.Silence.COMMAND_REFUSED
                        && member.podIs(pod -> pod.uid().equals(e.pod())))
                .findFirst()
                .map(refuser -> Wait.refused(refuser.id(), e.reply()))
                .orElseGet(() -> failure(action, e.reply()));
    }

    private static Wait failure(Action action, String cause) {
        return new Wait(action.shard(), Reason.ACTION_FAILED, action.describe() + " did not work yet (" + cause + ")");
    }

    private void log(Action action) {
        boolean routine = action instanceof Meet || action instanceof Forget || action instanceof Chore;
        LOG.atLevel(routine ? Level.DEBUG : Level.INFO)
                .log("{}: {}", seen.snapshot().cluster(), action.describe());
    }
}
