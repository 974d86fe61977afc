package dev.baton.controller.plan;

import dev.baton.controller.model.Member;
import dev.baton.controller.model.Server;
import dev.baton.controller.model.Shard;
import dev.baton.controller.model.Snapshot;
import dev.baton.controller.plan.Action.Release;
import java.time.Duration;
import java.util.List;

/**
 * A restarted primary's start script holds its server back while any of its replicas is silent, since that replica may
 * have the only current copy. The script cannot tell a frozen replica from one that is gone. Baton can, and releases it.
 */
final class HeldStarts {

    // A server that is not held back listens well within this time.
    private static final Duration HELD = Duration.ofSeconds(5);

    private HeldStarts() {}

    static boolean isHeld(Snapshot snapshot, Member member) {
        return member.isSilent(Server.Silence.NOT_LISTENING)
                && member.podIs(pod -> snapshot.hasPassed(HELD, pod.since()));
    }

    static void release(Snapshot snapshot, Shard shard, List<Move> moves) {
        for (Member member : shard.all()) {
            if (isHeld(snapshot, member)
                    && member.podIs(pod -> !pod.terminating()
                            && pod.notes()
                                    .releasedRun()
                                    .filter(pod.since()::equals)
                                    .isEmpty())) {
                moves.add(new Release(member));
            }
        }
    }
}
