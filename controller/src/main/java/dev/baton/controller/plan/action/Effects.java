package dev.baton.controller.plan.action;

import dev.baton.controller.model.Snapshot;
import dev.baton.controller.plan.action.Action.AddMember;
import dev.baton.controller.plan.action.Action.Apply;
import dev.baton.controller.plan.action.Action.ApplyReclaimPolicy;
import dev.baton.controller.plan.action.Action.ApplySettings;
import dev.baton.controller.plan.action.Action.AskForReport;
import dev.baton.controller.plan.action.Action.AssignSlots;
import dev.baton.controller.plan.action.Action.Chore;
import dev.baton.controller.plan.action.Action.ClearPendingStart;
import dev.baton.controller.plan.action.Action.ClearSetAside;
import dev.baton.controller.plan.action.Action.CloseSlot;
import dev.baton.controller.plan.action.Action.CreatePod;
import dev.baton.controller.plan.action.Action.CreateVolume;
import dev.baton.controller.plan.action.Action.DeletePod;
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
import dev.baton.controller.plan.action.Action.RecordLoss;
import dev.baton.controller.plan.action.Action.RecordSettings;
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
import dev.baton.controller.plan.action.Effect.ChoosesCopy;
import dev.baton.controller.plan.action.Effect.ClaimsSlots;
import dev.baton.controller.plan.action.Effect.EmptiesServer;
import dev.baton.controller.plan.action.Effect.EndsPod;
import dev.baton.controller.plan.action.Effect.ForgetsNode;
import dev.baton.controller.plan.action.Effect.GivesUpFiles;
import dev.baton.controller.plan.action.Effect.MovesSlots;
import dev.baton.controller.plan.action.Effect.PausesWrites;
import dev.baton.controller.plan.action.Effect.RaisesEpoch;
import dev.baton.controller.plan.action.Effect.ResumesPrimary;
import dev.baton.controller.plan.action.Effect.StartsRevision;
import java.util.List;
import java.util.Optional;

/** The effects of each action. There is no default, so a new action does not compile until it has a line here. */
public final class Effects {
    private static final List<Effect> NONE = List.of();

    private Effects() {}

    public static List<Effect> of(Action action, Snapshot snapshot) {
        return switch (action) {
            case AddMember it -> List.of(new StartsRevision(it.id(), it.revision(), Optional.empty()));
            case Restart it ->
                List.of(
                        new EndsPod(it.member()),
                        new StartsRevision(it.member().id(), it.revision(), Optional.of(it.member())));
            case DeletePod it -> List.of(new EndsPod(it.member()));
            case Retire it -> List.of(new EndsPod(it.member()), new GivesUpFiles(it.member()));
            case SetFilesAside it -> List.of(new EndsPod(it.member()), new GivesUpFiles(it.member()));
            case DeleteVolume it -> List.of(new GivesUpFiles(it.member()));
            case Replicate it -> List.of(new EmptiesServer(it.member(), it.primary()));
            case HandOver it -> List.of(new PausesWrites(it.member(), it.replica()));
            case Promote it -> List.of(new ChoosesCopy(it.member()));
            case AssignSlots it -> List.of(new ChoosesCopy(it.member()), new ClaimsSlots(it.member()));
            // A loss is announced only if the repair that follows would be allowed.
            case RecordLoss it ->
                snapshot.shardOf(it.member()).primary().isPresent()
                        ? NONE
                        : List.of(new ChoosesCopy(it.member()), new ClaimsSlots(it.member()));
            case Release it -> it.successor().isPresent() ? NONE : List.of(new ResumesPrimary(it.member()));
            case Migrate it -> List.of(new MovesSlots(it.member(), it.target(), it.slots()));
            case RaiseEpoch it -> List.of(new RaisesEpoch(it.member()));
            case Forget it -> List.of(new ForgetsNode(it.node()));
            // The slot's keys are split already, and any wait would keep them so.
            case FinishSlot it -> NONE;
            case Chore it -> NONE;
            case AskForReport it -> NONE;
            case Apply it -> NONE;
            case RestoreService it -> NONE;
            case CreateVolume it -> NONE;
            case CreatePod it -> NONE;
            case ApplyReclaimPolicy it -> NONE;
            case DeliverAcl it -> NONE;
            case GrowVolume it -> NONE;
            case Relabel it -> NONE;
            case Route it -> NONE;
            case Withdraw it -> NONE;
            case TrySettings it -> NONE;
            case StoreSettings it -> NONE;
            case ApplySettings it -> NONE;
            case RecordSettings it -> NONE;
            case TryUsers it -> NONE;
            case RotatePasswords it -> NONE;
            case Meet it -> NONE;
            case Lead it -> NONE;
            case MeasureSlots it -> NONE;
            case CloseSlot it -> NONE;
            case Prove it -> NONE;
            case ClearPendingStart it -> NONE;
            case ClearSetAside it -> NONE;
            case Keep it -> NONE;
        };
    }
}
