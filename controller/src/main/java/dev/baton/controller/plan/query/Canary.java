package dev.baton.controller.plan.query;

import dev.baton.controller.model.Snapshot;
import dev.baton.controller.model.desired.Revisions;
import dev.baton.controller.model.member.Annotation;
import dev.baton.controller.model.member.Member;
import java.time.Instant;
import java.util.Comparator;
import java.util.Optional;

/** One member must serve on a new revision before any other moves to it. This says who that is, and what others run. */
public final class Canary {

    private Canary() {}

    /** Whether the target is unproven while another revision still runs. If none does, there is nothing to protect. */
    public static boolean isNeeded(Snapshot snapshot) {
        return !snapshot.revisions().targetIsProven()
                && snapshot.members()
                        .filter(member -> !staysOnTarget(snapshot, member)
                                && member.trouble().isEmpty())
                        .anyMatch(member -> member.isSilent()
                                || snapshot.serves(member)
                                || member.serverIs(up -> up.ownsSlots() || up.hasLiveCopy()));
    }

    /** Whether the target, not yet marked as proven, has had a healthy member for {@code canarySeconds}. */
    public static boolean hasProvenTarget(Snapshot snapshot) {
        boolean configured = snapshot.settingsAreAccepted()
                || snapshot.revisions().lastProven().isEmpty();
        if (snapshot.revisions().targetIsProven() || !configured) {
            return false;
        }
        // One that has only just started on another revision is about to serve, and the watch is for its sake too.
        boolean alone = snapshot.members()
                .allMatch(it -> staysOnTarget(snapshot, it)
                        || it.pod().isEmpty()
                        || it.trouble().isPresent());
        return watchedUntil(snapshot)
                        .filter(end -> !snapshot.now().isBefore(end) || alone)
                        .isPresent()
                && snapshot.members()
                        .anyMatch(it -> isHealthyOnTarget(snapshot, it)
                                && snapshot.shardOf(it).whyNotSynced(it).isEmpty());
    }

    /** When the canary will have been healthy for long enough; empty while it is not healthy. */
    public static Optional<Instant> watchedUntil(Snapshot snapshot) {
        Instant now = snapshot.now();
        int seconds = snapshot.desired().rollout().canarySeconds();
        return snapshot.members()
                .filter(member -> isHealthyOnTarget(snapshot, member))
                // With no time to wait, a node whose clock is ahead must not cause any.
                .map(it -> seconds == 0 ? now : it.readySince().orElse(now).plusSeconds(seconds))
                .min(Comparator.naturalOrder());
    }

    // Ready, too, because a sidecar can fail beside a server that works.
    private static boolean isHealthyOnTarget(Snapshot snapshot, Member member) {
        return staysOnTarget(snapshot, member) && member.isReady() && snapshot.serves(member);
    }

    // After a revert, a pod may have the target's label and another revision's size.
    private static boolean staysOnTarget(Snapshot snapshot, Member member) {
        return member.runs(snapshot.target()) && !member.has(Annotation.RESIZE);
    }

    /** Whether a member is on the target revision, or on its way there. */
    public static boolean isOnTarget(Snapshot snapshot, Member member) {
        String target = snapshot.target();
        boolean resizing = member.recorded(Annotation.RESIZE)
                        .filter(it -> it.revision().equals(target))
                        .isPresent()
                && Ways.awaitsResize(snapshot, member);
        return staysOnTarget(snapshot, member)
                || resizing
                || member.pendingStart()
                        .filter(it -> it.revision().equals(target))
                        .isPresent();
    }

    /** The revision for a pod that is not the canary. */
    public static String safeRevision(Snapshot snapshot) {
        Revisions revisions = snapshot.revisions();
        return isNeeded(snapshot) ? revisions.lastProven().orElse(revisions.target()) : revisions.target();
    }
}
