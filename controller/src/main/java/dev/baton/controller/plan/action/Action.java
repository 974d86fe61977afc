package dev.baton.controller.plan.action;

import dev.baton.acl.UserLine;
import dev.baton.controller.model.desired.Drift;
import dev.baton.controller.model.desired.Settings;
import dev.baton.controller.model.desired.Trial;
import dev.baton.controller.model.member.AppliedSettings;
import dev.baton.controller.model.member.HandOverRecord;
import dev.baton.controller.model.member.Member;
import dev.baton.controller.model.member.MemberId;
import dev.baton.controller.model.member.Membership;
import dev.baton.controller.model.member.SlotSizes;
import dev.baton.controller.model.member.SyncBaseline;
import dev.baton.controller.model.server.ClusterNode;
import dev.baton.controller.model.server.Slots;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Set;

/** One change to Kubernetes or Valkey. Each is safe to repeat, and to abandon half-way. */
public sealed interface Action extends Proposal {

    /** What it does, in words for status and the log. */
    String describe();

    /** The shard that it concerns; absent for the whole cluster. */
    default OptionalInt shard() {
        return OptionalInt.empty();
    }

    /** An action on one member. */
    sealed interface OnMember extends Action {
        Member member();

        @Override
        default OptionalInt shard() {
            return OptionalInt.of(member().id().shard());
        }
    }

    /** Ends a member's pod, or commits to ending it. */
    sealed interface TakeDown extends OnMember {}

    /** Bookkeeping that a healthy cluster may need, and that leaves it Ready. */
    sealed interface Chore extends Action {}

    // Kubernetes objects

    public record Apply(Drift object) implements Action {
        @Override
        public String describe() {
            return switch (object.state()) {
                case MISSING -> "creating " + object;
                case CHANGED -> "updating " + object;
                case SURPLUS -> "deleting " + object;
                case ORPHANED -> "adopting " + object;
            };
        }
    }

    /** Gives a new member its Service. Its volume and pod follow from that. */
    public record AddMember(MemberId id, String revision, Membership membership) implements Action {
        @Override
        public String describe() {
            return "adding " + id + (membership == Membership.SURGE ? " for the roll" : "");
        }

        @Override
        public OptionalInt shard() {
            return OptionalInt.of(id.shard());
        }
    }

    /** Puts a Service back, on the address that the member's pod announces if that is still free. */
    public record RestoreService(Member member) implements OnMember {
        @Override
        public String describe() {
            return "restoring the Service of " + member;
        }
    }

    public record CreateVolume(Member member) implements OnMember {
        @Override
        public String describe() {
            return "creating the volume of " + member;
        }
    }

    /** With {@code setAside}, the pod moves its volume's files out of the way, and starts blank. */
    public record CreatePod(Member member, String revision, Optional<String> setAside) implements OnMember {
        @Override
        public String describe() {
            return "creating the pod of " + member;
        }
    }

    public record ApplyReclaimPolicy(Member member) implements OnMember {
        @Override
        public String describe() {
            return "applying the reclaim policy to " + member;
        }
    }

    /** Touches a pod, which makes the kubelet deliver the new ACL now and not within a minute. */
    public record DeliverAcl(Member member) implements OnMember {
        @Override
        public String describe() {
            return "delivering the ACL to " + member;
        }
    }

    public record GrowVolume(Member member) implements OnMember {
        @Override
        public String describe() {
            return "growing the volume of " + member;
        }
    }

    public record Relabel(Member member) implements OnMember {
        @Override
        public String describe() {
            return "updating the labels of " + member;
        }
    }

    /** Labels a pod so that its member's Service leads to it. */
    public record Route(Member member) implements OnMember {
        @Override
        public String describe() {
            return "putting " + member + " into its Service";
        }
    }

    /** Takes that label away. Open connections stay, and new ones are refused. */
    public record Withdraw(Member member) implements OnMember {
        @Override
        public String describe() {
            return "taking " + member + " out of its Service";
        }
    }

    // Settings, users and passwords

    /** Gives one server new settings, after noting that on its revision. */
    public record TrySettings(Member member, Trial trial, Settings settings) implements OnMember {
        @Override
        public String describe() {
            return "trying spec.config on " + member;
        }
    }

    /** Makes these the settings that a revision's pods start with, and that its other servers are given. */
    public record StoreSettings(String revision, Settings settings) implements Action {
        @Override
        public String describe() {
            return "storing spec.config with revision " + revision;
        }
    }

    public record ApplySettings(Member member, Settings settings) implements OnMember {
        @Override
        public String describe() {
            return "applying spec.config to " + member;
        }
    }

    /** Notes on a pod which settings its next process may start with, so that they can be put back later. */
    public record RecordSettings(Member member, AppliedSettings note) implements OnMember {
        @Override
        public String describe() {
            return "noting the settings of " + member;
        }
    }

    /** Has one server judge users' rules, and notes those that it takes. No user changes. */
    public record TryUsers(Member member, List<UserLine> users) implements OnMember {
        @Override
        public String describe() {
            return "trying spec.users on " + member;
        }
    }

    public record RotatePasswords() implements Action {
        @Override
        public String describe() {
            return "rotating the system passwords by one step";
        }
    }

    // Taking pods down

    public record Restart(Member member, String revision, String why) implements TakeDown {
        @Override
        public String describe() {
            return "restarting " + member + " (" + why + ")";
        }
    }

    /** Marks a member's volume and Service as no longer part of the shard. Its pod goes in a later pass. */
    public record Retire(Member member, String why) implements TakeDown {
        @Override
        public String describe() {
            return "retiring " + member + " (" + why + ")";
        }
    }

    public record DeletePod(Member member, String why) implements TakeDown {
        @Override
        public String describe() {
            return "deleting the pod of " + member + " (" + why + ")";
        }
    }

    /** Deletes a pod, and notes that the next is not to use the same files. */
    public record SetFilesAside(Member member, String why) implements TakeDown {
        @Override
        public String describe() {
            return "setting the files of " + member + " aside (" + why + ")";
        }
    }

    // Membership and slots

    public record Meet(Member member, Member other) implements OnMember {
        @Override
        public String describe() {
            return "introducing " + other + " to " + member;
        }
    }

    public record Replicate(Member member, Member primary) implements OnMember {
        @Override
        public String describe() {
            return "making " + member + " a replica of " + primary;
        }
    }

    public record Forget(Member member, ClusterNode node) implements OnMember {
        @Override
        public String describe() {
            return "telling " + member + " to forget node " + node.id();
        }
    }

    /** {@code CLUSTER BUMPEPOCH} on a primary, which changes no role and no slot. */
    public record RaiseEpoch(Member member) implements OnMember {
        @Override
        public String describe() {
            return "raising the epoch of " + member + ", because a server takes its replica for a primary";
        }
    }

    /** Gives slots to a member. Its claim replaces those of the {@code lostOwners}. */
    public record AssignSlots(Member member, Slots slots, List<ClusterNode> lostOwners) implements OnMember {
        @Override
        public String describe() {
            return "giving slots " + slots + " to " + member;
        }
    }

    /** Makes status say that slots have lost their keys. It always comes a pass before Baton serves them again. */
    public record RecordLoss(Member member, Slots slots) implements OnMember {
        @Override
        public String describe() {
            return "no copy of slots " + slots + " is left; " + member + " serves them without their keys";
        }
    }

    /** Lets a blank server take replicas, so that a new shard has all its copies before it has any key. */
    public record Lead(Member member) implements OnMember {
        @Override
        public String describe() {
            return "forming the shard around " + member;
        }
    }

    /** Adds to what is known of some slots' size, as far as one pass allows. */
    public record MeasureSlots(Member member, Slots slots, SlotSizes soFar) implements OnMember {
        @Override
        public String describe() {
            return "measuring slots " + slots;
        }
    }

    /** Moves slots with their keys. Functions go ahead of them. */
    public record Migrate(Member member, Member target, Slots slots, Method method) implements OnMember {
        /** How the keys travel. */
        public enum Method {
            /** {@code CLUSTER MIGRATESLOTS}: all the slots change hands, or none does. */
            ATOMIC,
            /** One slot after another, as many as one pass allows. Clients are sent after the keys with ASK. */
            KEY_BY_KEY
        }

        @Override
        public String describe() {
            return "moving slots " + slots + " to shard " + target.id().shard();
        }
    }

    /** Sends a half-migrated slot's remaining keys after the others, and then the slot. */
    public record FinishSlot(Member member, Member target, int slot) implements OnMember {
        @Override
        public String describe() {
            return "finishing the move of slot " + slot + " to " + target;
        }
    }

    public record CloseSlot(Member member, int slot) implements OnMember {
        @Override
        public String describe() {
            return "clearing the mark that slot " + slot + " has left on " + member;
        }
    }

    // Changing primaries

    /**
     * A plain {@code CLUSTER FAILOVER}: the primary pauses writes until the replica has them all.
     *
     * @param meanwhile settings that the replica has until it is over
     */
    public record HandOver(Member member, Member replica, HandOverRecord attempt, Settings meanwhile)
            implements OnMember {
        @Override
        public String describe() {
            return "primary " + member + " hands over to " + replica;
        }
    }

    /** Promotes a replica whose primary cannot take part. Writes that it has not received are lost. */
    public record Promote(Member member, Mode mode) implements OnMember {
        /** FORCE still needs the other primaries' votes. TAKEOVER asks nobody. */
        public enum Mode {
            FORCE,
            TAKEOVER
        }

        @Override
        public String describe() {
            return "promoting " + member + " with " + mode;
        }
    }

    /** Lets a restarted primary start, although its start script has not heard from every replica. */
    public record Release(Member member) implements OnMember {
        @Override
        public String describe() {
            return "letting " + member + " start";
        }
    }

    // Bookkeeping

    /** Notes how many clients a former primary has redirected. The first note confirms the hand-over. */
    public record RecordRedirects(Member member, HandOverRecord updated) implements OnMember, Chore {
        @Override
        public String describe() {
            return "counting the redirects of " + member;
        }
    }

    public record RecordSyncs(Member member, SyncBaseline baseline) implements OnMember, Chore {
        @Override
        public String describe() {
            return "counting the full syncs of " + member;
        }
    }

    public record RecordListed(Member member, Instant at) implements OnMember, Chore {
        @Override
        public String describe() {
            return "noting that its Service lists " + member;
        }
    }

    public record Prove(String revision, long proof) implements Action {
        @Override
        public String describe() {
            return "revision " + revision + " is proven";
        }
    }

    public record ClearPendingStart(Member member) implements OnMember {
        @Override
        public String describe() {
            return member + " serves";
        }
    }

    public record ClearSetAside(Member member) implements OnMember {
        @Override
        public String describe() {
            return member + " has new files";
        }
    }

    /** A member that a surge added has turned out to be needed. */
    public record Keep(Member member) implements OnMember {
        @Override
        public String describe() {
            return "keeping " + member + " for good";
        }
    }

    public record DeleteVolume(Member member) implements OnMember {
        @Override
        public String describe() {
            return "deleting the retired volume " + member;
        }
    }

    public record DeleteService(Member member) implements OnMember, Chore {
        @Override
        public String describe() {
            return "deleting the retired Service " + member;
        }
    }

    public record DeleteRevision(String revision) implements Chore {
        @Override
        public String describe() {
            return "deleting the unused revision " + revision;
        }
    }

    public record ClearRequest(String annotation, Set<String> inUse) implements Chore {
        @Override
        public String describe() {
            return "removing spent tokens from the annotation " + annotation;
        }
    }
}
