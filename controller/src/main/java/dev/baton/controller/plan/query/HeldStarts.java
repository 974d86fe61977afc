package dev.baton.controller.plan.query;

import dev.baton.controller.model.Snapshot;
import dev.baton.controller.model.Timings;
import dev.baton.controller.model.member.Member;
import dev.baton.controller.model.server.Server;
import dev.baton.controller.model.topology.Shard;
import dev.baton.controller.plan.action.Action.Release;
import dev.baton.controller.plan.action.Proposal;
import java.util.List;

/**
 * A restarted primary's start script holds its server back while any of its replicas is silent, since that replica may
 * have the only current copy. The script cannot tell a frozen replica from one that is gone. Baton can, and releases it.
 */
public final class HeldStarts {

    private HeldStarts() {}

    public static boolean isHeld(Snapshot snapshot, Member member) {
        return member.isSilent(Server.Silence.NOT_LISTENING)
                && member.podIs(pod -> snapshot.hasPassed(Timings.HELD, pod.since()));
    }

    public static void release(Snapshot snapshot, Shard shard, List<Proposal> proposals) {
        for (Member member : shard.all()) {
            if (isHeld(snapshot, member)
                    && member.podIs(pod -> !pod.terminating()
                            && pod.notes()
                                    .releasedRun()
                                    .filter(pod.since()::equals)
                                    .isEmpty())) {
                proposals.add(new Release(member));
            }
        }
    }
}
