package dev.baton.controller.plan.query;

import dev.baton.controller.model.Snapshot;
import dev.baton.controller.model.Timings;
import dev.baton.controller.model.member.Member;
import dev.baton.controller.model.member.MemberPod;

/** Blank servers, which are not introduced while another member's pod is being replaced. */
public final class Newcomers {

    private Newcomers() {}

    public static boolean hasMetNobody(Member member) {
        return member.serverIs(up -> up.peers().size() == 1 && !up.ownsSlots());
    }

    /** Whether another shard's new pod is a moment from joining. Replacing this member now would keep it out for seconds. */
    public static boolean goBefore(Snapshot snapshot, Member member) {
        // Before the proof the canary holds the others, and status should say so.
        return snapshot.revisions().targetIsProven()
                && snapshot.members()
                        .filter(other -> other.shard() != member.shard()
                                && other.pendingStart().isPresent()
                                && other.volume().isEmpty())
                        .filter(other -> other.podIs(pod -> !pod.terminating()
                                && pod.stage() != MemberPod.Stage.FINISHED
                                && !snapshot.hasPassed(Timings.JOIN_DELAY, pod.since())))
                        .anyMatch(other -> !other.isUp() || hasMetNobody(other));
    }
}
