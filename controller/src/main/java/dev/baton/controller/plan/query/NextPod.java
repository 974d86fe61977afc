package dev.baton.controller.plan.query;

import static java.util.function.Predicate.not;

import dev.baton.controller.model.Snapshot;
import dev.baton.controller.model.desired.Revisions;
import dev.baton.controller.model.member.Member;
import dev.baton.controller.model.member.MemberVolume;

/** The revision on which a member's next pod is made. */
public final class NextPod {

    private NextPod() {}

    /** While persistence is added or removed, a member that has a volume must mount it, and only the spec can give one. */
    public static String revision(Snapshot snapshot, Member member) {
        String due = Canary.isOnTarget(snapshot, member) ? snapshot.target() : Canary.safeRevision(snapshot);
        boolean mounts = mountsVolume(snapshot, due);
        if (!member.volumeIs(not(MemberVolume::terminating))) {
            return mounts && snapshot.desired().persistence().isEmpty() ? snapshot.target() : due;
        }
        Revisions revisions = snapshot.revisions();
        return mounts
                ? due
                : revisions
                        .targetWithVolume()
                        .filter(any -> due.equals(snapshot.target()))
                        .or(revisions::lastPersistent)
                        .orElse(due);
    }

    public static boolean mountsVolume(Snapshot snapshot, String revision) {
        return snapshot.revisions()
                .find(revision)
                .orElse(snapshot.desired().revision())
                .persistent();
    }
}
