package dev.baton.controller.simulator;

import dev.baton.api.ValkeyClusterStatus;
import dev.baton.controller.model.Snapshot;
import dev.baton.controller.model.desired.Drift;
import dev.baton.controller.model.desired.Revision;
import dev.baton.controller.model.desired.ServerSettings;
import dev.baton.controller.model.member.Annotation;
import dev.baton.controller.model.member.AppliedSettings;
import dev.baton.controller.model.member.Member;
import dev.baton.controller.model.member.MemberPod;
import dev.baton.controller.model.member.PendingResize;
import dev.baton.controller.model.member.PendingStart;
import dev.baton.controller.model.member.SeedMark;
import dev.baton.controller.model.member.SlotSizes;
import dev.baton.controller.model.member.VolumeOrder;
import dev.baton.controller.model.server.ClusterNode;
import dev.baton.controller.model.server.Slots;
import dev.baton.controller.plan.action.Action;
import dev.baton.controller.plan.action.Reason;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Carries out one pass's actions on the model, call by call, as the operator does on a real cluster. */
final class Actor {
    /** A call failed. The pass goes on with the next action. */
    static final class Failed extends RuntimeException {
        final Reason reason;

        Failed(String reply) {
            this(Reason.ACTION_FAILED, reply);
        }

        Failed(Reason reason, String reply) {
            super(reply, null, false, false);
            this.reason = reason;
        }
    }

    private static final String NOT_CLUSTERED = "only mode Replication has this";
    private static final String NO_RESTORES = "the model restores no backups";

    private final World world;
    private final Kubernetes kube;
    private final Snapshot snapshot;
    private final Referee referee;
    private final SettingActor settings;
    private final Acl wantedAcl;

    /** Runs between two calls of one action, where the operator may crash. */
    private final Runnable betweenCalls;

    Actor(World world, Snapshot snapshot, Acl wantedAcl, Referee referee, Runnable betweenCalls) {
        this.wantedAcl = wantedAcl;
        this.settings = new SettingActor(world, snapshot, referee, betweenCalls);
        this.world = world;
        this.kube = world.kube;
        this.snapshot = snapshot;
        this.referee = referee;
        this.betweenCalls = betweenCalls;
    }

    void perform(Action action) {
        if (world.spec.replicated
                && new AppointingActor(world, snapshot, this, referee, betweenCalls).perform(action)) {
            return;
        }
        switch (action) {
            case Action.Apply apply -> apply(apply.object());
            case Action.AddMember add -> addMember(add);
            case Action.RestoreService restore -> restoreService(restore.member());
            case Action.CreateVolume create ->
                kube.volumes.computeIfAbsent(create.member().id(), id -> newVolume());
            case Action.CreatePod create -> createPod(create.member(), create.revision());
            case Action.ApplyReclaimPolicy policy ->
                volume(policy.member()).owned = snapshot.desired().deletesVolumes();
            case Action.Restart restart -> restart(restart);
            case Action.StopServer stop -> stopServer(stop);
            case Action.StartServer start -> startServer(start);
            case Action.Resize resize -> resize(resize);
            case Action.EndChange end -> endChange(end);
            case Action.Retire retire -> retire(retire.member());
            case Action.DeletePod delete -> remove(pod(delete.member()), delete.member());
            case Action.Meet meet -> world.bus.meet(server(meet.member()), server(meet.other()));
            case Action.Replicate replicate -> replicate(server(replicate.member()), nodeId(replicate.primary()));
            case Action.Forget forget ->
                forget(server(forget.member()), forget.node().id());
            case Action.ForgetSlots it ->
                server(it.member()).conf.owners().forEach(owner -> owner.slots = owner.slots.minus(it.slots()));
            case Action.RaiseEpoch raise -> {
                Valkey primary = server(raise.member());
                referee.beforeRaisingEpoch(primary);
                primary.conf.bumpEpoch();
            }
            case Action.AssignSlots assign -> assignSlots(server(assign.member()), assign);
            case Action.RecordLoss loss -> recordLoss(loss);
            case Action.HandOver handOver -> handOver(handOver);
            case Action.Promote promote -> promote(server(promote.member()), promote.mode());
            case Action.DeliverScripts it -> throw new IllegalStateException("the model has one edition of scripts");
            case Action.Annotate it -> annotate(it.member(), it.change());
            case Action.Release release -> release(release);
            case Action.Prove prove -> {
                require(kube.revisions.containsKey(prove.revision()), "not found");
                referee.beforeProving(prove.revision());
                kube.proofs.put(prove.revision(), prove.proof());
            }
            case Action.DeleteVolume delete -> {
                referee.beforeDeletingVolume(delete.member().id(), volume(delete.member()));
                volume(delete.member()).terminating = true;
            }
            case Action.DeleteService delete ->
                kube.services.remove(delete.member().id());
            case Action.DeleteRevision delete -> {
                kube.revisions.remove(delete.revision());
                kube.proofs.remove(delete.revision());
                kube.settings.remove(delete.revision());
                kube.trials.remove(delete.revision());
            }
            case Action.ClearRequest clear ->
                kube.approvals.removeIf(token -> snapshot.requests().takeovers().contains(token)
                        && !clear.inUse().contains(token));
            case Action.Route route -> pod(route.member()).routed = true;
            case Action.Withdraw withdraw -> withdraw(withdraw.member());
            case Action.Migrate migrate -> migrate(server(migrate.member()), server(migrate.target()), migrate.slots());
            case Action.FinishSlot finish ->
                finishSlot(server(finish.member()), server(finish.target()), finish.slot());
            case Action.CloseSlot close ->
                world.marks.close(server(close.member()).shard(), close.slot());
            case Action.TrySettings trial -> settings.trySettings(trial, server(trial.member()));
            case Action.StoreSettings store -> {
                kube.settings.replace(store.revision(), store.settings());
                kube.trials.remove(store.revision());
            }
            case Action.MeasureSlots it -> {
                long bytes = world.clients
                                .keysIn(it.slots(), server(it.member()).writes)
                                .count()
                        * Valkey.BYTES_PER_KEY;
                SlotSizes soFar = it.soFar();
                annotate(
                        it.member(),
                        Annotation.SLOT_SIZES.to(new SlotSizes(
                                soFar.slots().plus(it.slots()),
                                soFar.bytes() + bytes,
                                soFar.serverBytes(),
                                soFar.at())));
            }
            case Action.SetFilesAside aside -> throw new IllegalStateException("the model has no damaged files");
            case Action.ApplySettings apply ->
                require(settings.apply(apply.member(), server(apply.member()), apply.settings()), "ERR");
            case Action.TryUsers trial -> {
                server(trial.member());
                settings.tryUsers(trial.users());
            }
            case Action.OnBackups it -> world.keeping.perform(it, referee);
            case Action.SaveAndStop it -> {
                annotate(it.member(), Annotation.HIBERNATED.to(it.save()));
                betweenCalls.run();
                world.inPlace.shutDown(server(it.member()));
            }
            case Action.RemoveStoppedPod it -> kube.delete(pod(it.member()), world.now);
            case Action.AddLoader it -> throw new IllegalStateException(NO_RESTORES);
            case Action.CreateLoaderPod it -> throw new IllegalStateException(NO_RESTORES);
            case Action.DeleteLoaderPod it -> throw new IllegalStateException(NO_RESTORES);
            case Action.DeleteLoaderVolume it -> throw new IllegalStateException(NO_RESTORES);
            case Action.FinishRestore it -> throw new IllegalStateException(NO_RESTORES);
            case Action.OnSource it -> throw new IllegalStateException(NO_RESTORES);
            case Action.CallOffHandOver it -> throw new IllegalStateException(NOT_CLUSTERED);
            case Action.LiftFence it -> throw new IllegalStateException(NOT_CLUSTERED);
            case Action.LetGo it -> throw new IllegalStateException(NOT_CLUSTERED);
            case Action.Rewire rewire -> throw new AssertionError("the model has no listeners");
            case Action.RotatePasswords rotate -> {
                kube.rotation = kube.passwordStep % 3 == 0 ? world.spec.rotation : kube.rotation;
                kube.passwordStep++;
            }
            case Action.GrowVolume grow -> {
                volume(grow.member()).requested = snapshot.desired().volumeBytes();
                volume(grow.member())
                        .annotate(Annotation.ORDERED.to(
                                VolumeOrder.of(snapshot.desired().persistence().orElseThrow())));
            }
            case Action.CancelVolume(Member member) -> {
                require(!volume(member).bound, "it has just been bound");
                kube.volumes.remove(member.id());
            }
            case Action.Dismiss it -> throw new IllegalStateException("no pod of the model lingers");
            case Action.AwaitSuccessor it -> throw new IllegalStateException("no pod of the model lingers");
            case Action.RaiseMemory it -> throw new IllegalStateException("the model has no memory limits");
            case Action.Relabel relabel ->
                pod(relabel.member()).labels = snapshot.desired().podLabels();
        }
    }

    private void apply(Drift object) {
        switch (object.kind()) {
            case "revision" -> {
                Revision target = snapshot.desired().revision();
                kube.revisions.put(
                        object.name(), object.name().equals(snapshot.target()) ? target : target.withVolume());
                kube.settings.put(
                        object.name(),
                        snapshot.revisions().settingsForNew(snapshot.desired().settings()));
            }
            case "acl" -> kube.acl = wantedAcl;
            default -> kube.missing.remove(object.name());
        }
    }

    private void addMember(Action.AddMember add) {
        require(!kube.services.containsKey(add.id()), "its Service exists");
        Service service = new Service(world.name("10.96.0."));
        kube.services.put(add.id(), service);
        if (add.temporary()) {
            service.annotate(Annotation.TEMPORARY.to("yes"));
        }
        service.annotate(Annotation.PENDING_START.to(new PendingStart(add.revision(), Optional.empty())));
    }

    private void restoreService(Member member) {
        String ip = member.pod()
                .map(MemberPod::announces)
                .filter(free -> world.chance(0.8))
                .orElseGet(() -> world.name("10.96.0."));
        kube.services.putIfAbsent(member.id(), new Service(ip));
    }

    private Volume newVolume() {
        Volume volume = new Volume();
        volume.owned = snapshot.desired().deletesVolumes();
        volume.requested = snapshot.desired().volumeBytes();
        volume.storageClass = snapshot.desired().persistence().orElseThrow().storageClassName();
        volume.annotate(Annotation.ORDERED.to(
                VolumeOrder.of(snapshot.desired().persistence().orElseThrow())));
        return volume;
    }

    private void createPod(Member member, String revisionId) {
        Revision revision = admitted(revisionId);
        require(!kube.pods.containsKey(member.id()), "already exists");
        Directory directory = revision.persistent() ? volume(member).directory : new Directory();
        String address = member.address().orElseThrow().ip();
        Pod pod =
                new Pod(member.id(), world.name("uid"), revision, address, directory, world.now, snapshot.aclVersion());
        if (world.spec.changesStorage && !world.spec.replicated) {
            pod.annotate(Annotation.SEED.to(SeedMark.IN));
        }
        pod.labels = snapshot.desired().podLabels();
        pod.annotate(Annotation.SETTINGS.to(AppliedSettings.inFile(
                ServerSettings.of(revision, snapshot.revisions().settingsOf(revisionId)))));
        kube.pods.put(member.id(), pod);
    }

    private Revision admitted(String revisionId) {
        Revision revision = found(snapshot.revisions().stored().get(revisionId));
        if (revision.image().equals(Spec.REFUSED_IMAGE)) {
            throw new Failed(Reason.ADMISSION_REFUSED, "admission refuses the pod");
        }
        return revision;
    }

    private void restart(Action.Restart restart) {
        Member member = restart.member();
        admitted(restart.revision());
        referee.beforeRolling(pod(member));
        annotate(
                member,
                Annotation.PENDING_START.to(
                        new PendingStart(restart.revision(), member.pod().map(MemberPod::uid))));
        betweenCalls.run();
        if (member.isReadyReplica()) {
            withdraw(member);
            betweenCalls.run();
        }
        remove(pod(member), member);
    }

    private void withdraw(Member member) {
        pod(member).routed = false;
        annotate(member, Annotation.LISTED_AT.removed());
    }

    private void stopServer(Action.StopServer stop) {
        Member member = stop.member();
        Pod pod = pod(member);
        admitted(stop.restart().revision());
        require(
                !member.podIs(MemberPod::ready)
                        || pod.isRestarting()
                        || kube.budgetAllowsEvicting(pod, snapshot.desired().replicas()),
                "the disruption budget forbids it");
        referee.beforeRolling(pod);
        pod.annotate(Annotation.RESTART.to(stop.restart()));
        betweenCalls.run();
        if (member.isUp()) {
            Valkey valkey = server(member);
            require(valkey.self.replica || !member.answer().isReplica(), "it has just taken over");
            referee.beforeStopping(pod);
            world.inPlace.shutDown(valkey);
        }
    }

    private void startServer(Action.StartServer start) {
        Revision revision = found(snapshot.revisions().stored().get(start.revision()));
        Pod pod = pod(start.member());
        world.inPlace.start(pod, revision, start.start());
        pod.annotate(Annotation.SETTINGS.to(AppliedSettings.inFile(
                ServerSettings.of(revision, snapshot.revisions().settingsOf(start.revision())))));
    }

    private void resize(Action.Resize resize) {
        Pod pod = pod(resize.member());
        Revision revision =
                found(snapshot.revisions().stored().get(resize.resize().revision()));
        referee.beforeRolling(pod);
        pod.annotate(Annotation.RESIZE.to(
                new PendingResize(revision.id(), false, resize.resize().maxmemory())));
        betweenCalls.run();
        world.inPlace.resize(pod, revision);
        betweenCalls.run();
        pod.annotate(Annotation.RESIZE.to(resize.resize()));
    }

    private void endChange(Action.EndChange end) {
        Pod pod = pod(end.member());
        world.inPlace.moveTo(pod, end.revision());
        pod.annotate(Annotation.RESTART.removed());
        pod.annotate(Annotation.PROBED.removed());
        pod.annotate(Annotation.CHANGED_AT.to(snapshot.now()));
        end.failure().ifPresent(why -> pod.annotate(Annotation.NEEDS_NEW_POD.to(why)));
        if (end.endsResize()) {
            pod.annotate(Annotation.RESIZE.removed());
            pod.shown = pod.revision;
        }
    }

    private void remove(Pod pod, Member member) {
        require(
                !member.podIs(MemberPod::ready)
                        || kube.budgetAllowsEvicting(pod, snapshot.desired().replicas()),
                "the disruption budget forbids it");
        referee.beforeDeleting(pod);
        kube.delete(pod, world.now);
    }

    private void retire(Member member) {
        referee.beforeRetiring(member.id());

        annotate(member, Annotation.RETIRED.to(snapshot.now()));
        annotate(member, Annotation.PENDING_START.removed());
        annotate(member, Annotation.TEMPORARY.removed());
    }

    private void replicate(Valkey valkey, String primaryId) {
        NodeEntry primary = valkey.conf.peers.get(primaryId);
        require(primary != null, "ERR Unknown node");
        require(!primary.replica, "ERR I can only replicate a master, not a replica.");
        require(
                valkey.self.replica || (valkey.self.slots.isEmpty() && valkey.writes.isEmpty()),
                "ERR To set a master the node must be empty and without assigned slots.");
        referee.beforeReplicating(valkey);
        valkey.follow(primary);
    }

    private void forget(Valkey valkey, String id) {
        require(!id.equals(valkey.self.follows), "ERR Can't forget my master!");
        referee.beforeForgetting(id);
        world.bus.forget(valkey, id);
    }

    private void assignSlots(Valkey valkey, Action.AssignSlots assign) {
        require(!valkey.self.replica, "ERR Please use ADDSLOTS only with masters");
        if (!assign.lostOwners().isEmpty()) {
            valkey.conf.bumpEpoch();
            betweenCalls.run();
        }
        for (ClusterNode lost : assign.lostOwners()) {
            world.bus.forget(valkey, lost.id());
            betweenCalls.run();
        }
        require(
                valkey.conf.owners().stream()
                        .allMatch(owner -> owner.slots.within(assign.slots()).isEmpty()),
                "ERR Slot is already busy");
        referee.beforeAssigning(valkey, assign.slots());
        boolean newPrimary = !valkey.self.ownsSlots();
        valkey.self.slots = valkey.self.slots.plus(assign.slots());
        if (newPrimary) {
            world.clients.moveTo(valkey);
        }
    }

    private void migrate(Valkey source, Valkey target, Slots slots) {
        world.migrations
                .start(source, target, slots, referee.beforeMigrating(source, target, slots))
                .ifPresent(error -> {
                    throw new Failed(error);
                });
    }

    private void finishSlot(Valkey source, Valkey target, int slot) {
        require(!target.self.replica && source.self.slots.contains(slot), "ERR I'm not the owner of hash slot");
        world.migrations.handOn(source, target, Slots.range(slot, slot));
        world.marks.close(target.shard(), slot);
        betweenCalls.run();
        world.marks.close(source.shard(), slot);
    }

    private void recordLoss(Action.RecordLoss loss) {
        kube.losses.add(new ValkeyClusterStatus.DataLoss(
                snapshot.now().toString(),
                loss.member().id().shard(),
                loss.slots().toString(),
                loss.slots().size(),
                loss.member().answer().runId()));
    }

    private void handOver(Action.HandOver handOver) {
        Pod primary = pod(handOver.member());
        primary.annotate(Annotation.HAND_OVER.to(handOver.attempt()));
        betweenCalls.run();
        Valkey replica = server(handOver.replica());
        Optional<String> error = world.elections.handOver(replica, referee.beforeHandingOver(primary, replica));
        if (error.isPresent()) {
            betweenCalls.run();
            primary.annotate(Annotation.HAND_OVER.to(handOver.attempt().withError(error.get())));
            throw new Failed(error.get());
        }
    }

    private void promote(Valkey replica, Action.Promote.Mode mode) {
        require(replica.self.replica, "ERR You should send CLUSTER FAILOVER to a replica");
        require(replica.conf.primary() != null, "ERR I'm a replica but my master is unknown to me");
        referee.beforePromoting(replica);
        switch (mode) {
            case FORCE -> world.elections.force(replica);
            case TAKEOVER -> world.elections.takeOver(replica);
        }
    }

    private void release(Action.Release release) {
        Pod pod = pod(release.member());
        pod.annotate(Annotation.START_SIGNAL.to(release.signal()));
        if (release.signal().successor().isEmpty()) {
            referee.afterReleasing(pod);
        }
    }

    void annotate(Member member, Annotation.Change change) {
        Annotated object = switch (change.annotation().on()) {
            case POD -> pod(member);
            case SERVICE -> service(member);
            case VOLUME -> volume(member);
            case CONFIG_MAP -> throw new IllegalArgumentException("a member has no ConfigMap");
        };
        object.annotate(change);
    }

    private Pod pod(Member member) {
        Pod pod = found(kube.pods.get(member.id()));
        require(member.podIs(seen -> seen.uid().equals(pod.uid)), "the pod has another uid");
        return pod;
    }

    private Service service(Member member) {
        return found(kube.services.get(member.id()));
    }

    private Volume volume(Member member) {
        return found(kube.volumes.get(member.id()));
    }

    // A pass keeps its connection to the process that it observed, so it never reaches a stranger at that IP.
    Valkey server(Member member) {
        Valkey valkey = world.answeringAt(member.pod().flatMap(MemberPod::ip).orElseThrow());
        require(
                valkey != null
                        && (member.serverIs(up -> up.runId().equals(valkey.runId))
                                || member.held()
                                        .filter(it -> it.token().equals(valkey.runId))
                                        .isPresent()),
                "no answer");
        return valkey;
    }

    private static String nodeId(Member member) {
        return member.answer().id();
    }

    private static <T> T found(@Nullable T object) {
        require(object != null, "not found");
        return object;
    }

    private static void require(boolean condition, String error) {
        if (!condition) {
            throw new Failed(error);
        }
    }
}
