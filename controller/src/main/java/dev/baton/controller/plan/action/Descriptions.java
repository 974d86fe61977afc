package dev.baton.controller.plan.action;

import dev.baton.controller.model.member.Membership;
import dev.baton.controller.plan.action.Action.AddMember;
import dev.baton.controller.plan.action.Action.Apply;
import dev.baton.controller.plan.action.Action.ApplyReclaimPolicy;
import dev.baton.controller.plan.action.Action.ApplySettings;
import dev.baton.controller.plan.action.Action.AskForReport;
import dev.baton.controller.plan.action.Action.AssignSlots;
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

/** What each action does, in words for status, events and the log. */
final class Descriptions {
    private Descriptions() {}

    static String of(Action action) {
        return switch (action) {
            case Apply it ->
                switch (it.object().state()) {
                    case MISSING -> "creating " + it.object();
                    case CHANGED -> "updating " + it.object();
                    case SURPLUS -> "deleting " + it.object();
                    case ORPHANED -> "adopting " + it.object();
                };
            case AddMember it -> "adding " + it.id() + (it.membership() == Membership.SURGE ? " for the roll" : "");
            case RestoreService it -> "restoring the Service of " + it.member();
            case CreateVolume it -> "creating the volume of " + it.member();
            case CreatePod it -> "creating the pod of " + it.member();
            case ApplyReclaimPolicy it -> "applying the reclaim policy to " + it.member();
            case DeliverAcl it -> "delivering the ACL to " + it.member();
            case GrowVolume it -> "growing the volume of " + it.member();
            case Relabel it -> "updating the labels of " + it.member();
            case Route it -> "putting " + it.member() + " into its Service";
            case Withdraw it -> "taking " + it.member() + " out of its Service";
            case TrySettings it -> "trying spec.config on " + it.member();
            case StoreSettings it -> "storing spec.config with revision " + it.revision();
            case ApplySettings it -> "applying spec.config to " + it.member();
            case RecordSettings it -> "noting the settings of " + it.member();
            case TryUsers it -> "trying spec.users on " + it.member();
            case RotatePasswords it -> "rotating the system passwords by one step";
            case Restart it -> "restarting " + it.member() + " (" + it.why() + ")";
            case Retire it -> "retiring " + it.member() + " (" + it.why() + ")";
            case DeletePod it -> "deleting the pod of " + it.member() + " (" + it.why() + ")";
            case SetFilesAside it -> "setting the files of " + it.member() + " aside (" + it.why() + ")";
            case Meet it -> "introducing " + it.other() + " to " + it.member();
            case Replicate it -> "making " + it.member() + " a replica of " + it.primary();
            case Forget it ->
                "telling " + it.member() + " to forget node " + it.node().id();
            case RaiseEpoch it ->
                "raising the epoch of " + it.member() + ", because a server takes its replica for a primary";
            case AssignSlots it -> "giving slots " + it.slots() + " to " + it.member();
            case RecordLoss it ->
                "no copy of slots " + it.slots() + " is left; " + it.member() + " serves them without their keys";
            case Lead it -> "forming the shard around " + it.member();
            case MeasureSlots it -> "measuring slots " + it.slots();
            case Migrate it ->
                "moving slots " + it.slots() + " to shard " + it.target().id().shard();
            case FinishSlot it -> "finishing the move of slot " + it.slot() + " to " + it.target();
            case CloseSlot it -> "clearing the mark that slot " + it.slot() + " has left on " + it.member();
            case HandOver it -> "primary " + it.member() + " hands over to " + it.replica();
            case Promote it -> "promoting " + it.member() + " with " + it.mode();
            case AskForReport it -> "asking what the files of " + it.member() + " hold";
            case Release it ->
                "letting " + it.member() + " start as " + (it.successor().isPresent() ? "a replica" : "the primary");
            case ClearStartSignal it -> it.member() + " has started";
            case RecordRedirects it -> "counting the redirects of " + it.member();
            case RecordSyncs it -> "counting the full syncs of " + it.member();
            case RecordListed it -> "noting that its Service lists " + it.member();
            case Prove it -> "revision " + it.revision() + " is proven";
            case ClearPendingStart it -> it.member() + " serves";
            case ClearSetAside it -> it.member() + " has new files";
            case Keep it -> "keeping " + it.member() + " for good";
            case DeleteVolume it -> "deleting the retired volume " + it.member();
            case DeleteService it -> "deleting the retired Service " + it.member();
            case DeleteRevision it -> "deleting the unused revision " + it.revision();
            case ClearRequest it -> "removing spent tokens from the annotation " + it.annotation();
        };
    }
}
