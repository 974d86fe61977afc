package dev.baton.controller.plan.query;

import dev.baton.controller.model.Snapshot;
import dev.baton.controller.model.member.Member;
import dev.baton.controller.model.member.MemberPod;

/** Whether servers have what pods mount. One that is two steps behind would share nothing with the others. */
public final class Deliveries {

    private Deliveries() {}

    public static boolean haveArrived(Snapshot snapshot) {
        return snapshot.drift().isEmpty()
                && snapshot.everyMember()
                        .allMatch(member -> snapshot.hasAcl(member)
                                || ((member.isDown()
                                                && !member.podIs(
                                                        pod -> pod.location().lost() && pod.mayListen()))
                                        && !isStarting(member)));
    }

    // Its files are mounted already, and may be stale by the time its server reads them.
    private static boolean isStarting(Member member) {
        return member.podIs(
                pod -> pod.stage() == MemberPod.Stage.WAITING && pod.trouble().isEmpty());
    }
}
