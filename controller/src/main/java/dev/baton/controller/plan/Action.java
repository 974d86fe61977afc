package dev.baton.controller.plan;

import dev.baton.acl.UserLine;
import dev.baton.controller.model.AppliedSettings;
import dev.baton.controller.model.ClusterNode;
import dev.baton.controller.model.Drift;
import dev.baton.controller.model.HandOverRecord;
import dev.baton.controller.model.Member;
import dev.baton.controller.model.MemberId;
import dev.baton.controller.model.Settings;
import dev.baton.controller.model.SlotSizes;
import dev.baton.controller.model.Slots;
import dev.baton.controller.model.SyncBaseline;
import dev.baton.controller.model.Tenure;
import dev.baton.controller.model.Trial;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Set;

/** One change to Kubernetes or Valkey. Each is safe to repeat, and to abandon half-way. */
public sealed interface Action extends Move {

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

    record Apply(Drift object) implements Action {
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
    record AddMember(MemberId id, String revision, Tenure tenure) implements Action {
        @Override
        public String describe() {
            return "adding " + id + (tenure == Tenure.FOR_THE_ROLL ? " for the roll" : "");
        }

        @Override
        public OptionalInt shard() {
            return OptionalInt.of(id.shard());
        }
    }

    /** Puts a Service back, on the address that the member's pod announces if that is still free. */
    record RestoreService(Member member) implements OnMember {
        @Override
        public String describe() {
            return "restoring the Service of " + member;
        }
    }

    record CreateVolume(Member member) implements OnMember {
        @Override
        public String describe() {
            return "creating the volume of " + member;
        }
    }

    /** With {@code setAside}, the pod moves its volume's files out of the way, and starts blank. */
    record CreatePod(Member member, String revision, Optional<String> setAside) implements OnMember {
        @Override
        public String describe() {
            return "creating the pod of " + member;
        }
    }

    record ApplyReclaimPolicy(Member member) implements OnMember {
        @Override
        public String describe() {
            return "applying the reclaim policy to " + member;
        }
    }

    /** Touches a pod, which makes the kubelet deliver the new ACL now and not within a minute. */
    record DeliverAcl(Member member) implements OnMember {
        @Override
        public String describe() {
            return "delivering the ACL to " + member;
        }
    }

    record GrowVolume(Member member) implements OnMember {
        @Override
        public String describe() {
            return "growing the volume of " + member;
        }
    }

    record Relabel(Member member) implements OnMember {
        @Override
        public String describe() {
            return "updating the labels of " + member;
        }
    }

    /** Labels a pod so that its member's Service leads to it. */
    record Route(Member member) implements OnMember {
        @Override
        public String describe() {
            return "putting " + member + " into its Service";
        }
    }

    /** Takes that label away. Open connections stay, and new ones are refused. */
    record Withdraw(Member member) implements OnMember {
        @Override
        public String describe() {
            return "taking " + member + " out of its Service";
        }
    }

    // Settings, users and passwords

    /** Gives one server new settings, after noting that on its revision. */
    record TrySettings(Member member, Trial trial, Settings settings) implements OnMember {
        @Override
        public String describe() {
            return "trying spec.config on " + member;
        }
    }

    /** Makes these the settings that a revision's pods start with, and that its other servers are given. */
    record StoreSettings(String revision, Settings settings) implements Action {
        @Override
        public String describe() {
            return "storing spec.config with revision " + revision;
        }
    }

    record ApplySettings(Member member, Settings settings) implements OnMember {
        @Override
        public String describe() {
            return "applying spec.config to " + member;
        }
    }

    /** Notes on a pod which settings its next process may start with, so that they can be put back later. */
    record NoteSettings(Member member, AppliedSettings note) implements OnMember {
        @Override
        public String describe() {
            return "noting the settings of " + member;
        }
    }

    /** Has one server judge users' rules, and notes those that it takes. No user changes. */
    record TryUsers(Member member, List<UserLine> users) implements OnMember {
        @Override
        public String describe() {
            return "trying spec.users on " + member;
        }
    }

    record RotatePasswords() implements Action {
        @Override
        public String describe() {
            return "rotating the system passwords by one step";
        }
    }

    // Taking pods down

    record Restart(Member member, String revision, String why) implements TakeDown {
        @Override
        public String describe() {
            return "restarting " + member + " (" + why + ")";
        }
    }

    /** Marks a member's volume and Service as no longer part of the shard. Its pod goes in a later pass. */
    record Retire(Member member, String why) implements TakeDown {
        @Override
        public String describe() {
            return "retiring " + member + " (" + why + ")";
        }
    }

    record DeletePod(Member member, String why) implements TakeDown {
        @Override
        public String describe() {
            return "deleting the pod of " + member + " (" + why + ")";
        }
    }

    /** Deletes a pod, and notes that the next is not to use the same files. */
    record SetFilesAside(Member member, String why) implements TakeDown {
        @Override
        public String describe() {
            return "setting the files of " + member + " aside (" + why + ")";
        }
    }

    // Membership and slots

    record Meet(Member member, Member other) implements OnMember {
        @Override
        public String describe() {
            return "introducing " + other + " to " + member;
        }
    }

    record Replicate(Member member, Member primary) implements OnMember {
        @Override
        public String describe() {
            return "making " + member + " a replica of " + primary;
        }
    }

    record Forget(Member member, ClusterNode node) implements OnMember {
        @Override
        public String describe() {
            return "telling " + member + " to forget node " + node.id();
        }
    }

    /** {@code CLUSTER BUMPEPOCH} on a primary, which changes no role and no slot. */
    record RaiseEpoch(Member member) implements OnMember {
        @Override
        public String describe() {
            return "raising the epoch of " + member + ", because a server takes its replica for a primary";
        }
    }

    /** Gives slots to a member. Its claim replaces those of the {@code lostOwners}. */
    record AssignSlots(Member member, Slots slots, List<ClusterNode> lostOwners) implements OnMember {
        @Override
        public String describe() {
            return "giving slots " + slots + " to " + member;
        }
    }

    /** Makes status say that slots have lost their keys. It always comes a pass before Baton serves them again. */
    record RecordLoss(Member member, Slots slots) implements OnMember {
        @Override
        public String describe() {
            return "no copy of slots " + slots + " is left; " + member + " serves them without their keys";
        }
    }

    /** Lets a blank server take replicas, so that a new shard has all its copies before it has any key. */
    record Lead(Member member) implements OnMember {
        @Override
        public String describe() {
            return "forming the shard around " + member;
        }
    }

    /** Adds to what is known of some slots' size, as far as one pass allows. */
    record MeasureSlots(Member member, Slots slots, SlotSizes soFar) implements OnMember {
        @Override
        public String describe() {
            return "measuring slots " + slots;
        }
    }

    /** Moves slots with their keys. Functions go ahead of them. */
    record Migrate(Member member, Member target, Slots slots, Method method) implements OnMember {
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
    record FinishSlot(Member member, Member target, int slot) implements OnMember {
        @Override
        public String describe() {
            return "finishing the move of slot " + slot + " to " + target;
        }
    }

    record CloseSlot(Member member, int slot) implements OnMember {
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
    record HandOver(Member member, Member replica, HandOverRecord attempt, Settings meanwhile) implements OnMember {
        @Override
        public String describe() {
            return "primary " + member + " hands over to " + replica;
        }
    }

    /** Promotes a replica whose primary cannot take part. Writes that it has not received are lost. */
    record Promote(Member member, Mode mode) implements OnMember {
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
    record Release(Member member) implements OnMember {
        @Override
        public String describe() {
            return "letting " + member + " start";
        }
    }

    // Bookkeeping

    /** Notes how many clients a former primary has redirected. The first note confirms the hand-over. */
    record NoteRedirects(Member member, HandOverRecord updated) implements OnMember, Chore {
        @Override
        public String describe() {
            return "counting the redirects of " + member;
        }
    }

    record NoteSyncs(Member member, SyncBaseline baseline) implements OnMember, Chore {
        @Override
        public String describe() {
            return "counting the full syncs of " + member;
        }
    }

    record NoteListed(Member member, Instant at) implements OnMember, Chore {
        @Override
        public String describe() {
            return "noting that its Service lists " + member;
        }
    }

    record Prove(String revision, long proof) implements Action {
        @Override
        public String describe() {
            return "revision " + revision + " is proven";
        }
    }

    record ClearArrival(Member member) implements OnMember {
        @Override
        public String describe() {
            return member + " serves";
        }
    }

    record ClearSetAside(Member member) implements OnMember {
        @Override
        public String describe() {
            return member + " has new files";
        }
    }

    /** A member that a surge added has turned out to be needed. */
    record Keep(Member member) implements OnMember {
        @Override
        public String describe() {
            return "keeping " + member + " for good";
        }
    }

    record DeleteVolume(Member member) implements OnMember {
        @Override
        public String describe() {
            return "deleting the retired volume " + member;
        }
    }

    record DeleteService(Member member) implements OnMember, Chore {
        @Override
        public String describe() {
            return "deleting the retired Service " + member;
        }
    }

    record DeleteRevision(String revision) implements Chore {
        @Override
        public String describe() {
            return "deleting the unused revision " + revision;
        }
    }

    record ClearRequest(String annotation, Set<String> inUse) implements Chore {
        @Override
        public String describe() {
            return "removing spent tokens from the annotation " + annotation;
        }
    }
}
