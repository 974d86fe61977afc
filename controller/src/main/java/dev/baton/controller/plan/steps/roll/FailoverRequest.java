package dev.baton.controller.plan.steps.roll;

import dev.baton.controller.model.Snapshot;
import dev.baton.controller.model.member.Member;
import dev.baton.controller.model.topology.Shard;
import java.util.Optional;
import java.util.Set;

/**
 * A person's request that a shard change its primary. It names the process that is to step down, so it is carried out
 * once, and by the same rules as any hand-over.
 */
public final class FailoverRequest {

    private FailoverRequest() {}

    /** The request for a replica's pod to take over or, if the pod is the primary, for any replica to. */
    public static String token(String pod, String primaryRunId) {
        return pod + "@" + primaryRunId;
    }

    /**
     * Whether there are requests, and none names a shard's primary or, while none answers, the one that it last had.
     */
    static boolean isSpent(Snapshot snapshot) {
        return !snapshot.requests().failovers().isEmpty()
                && snapshot.shards().stream()
                        .noneMatch(shard -> named(snapshot, shard).isPresent() || namesSilentPrimary(snapshot, shard));
    }

    private static boolean namesSilentPrimary(Snapshot snapshot, Shard shard) {
        Optional<String> suffix =
                shard.lastSeen().runId().filter(id -> shard.primary().isEmpty()).map("@"::concat);
        return suffix.isPresent() && snapshot.requests().failovers().stream().anyMatch(it -> it.endsWith(suffix.get()));
    }

    /** The member that a request to this shard's primary names. */
    static Optional<Member> named(Snapshot snapshot, Shard shard) {
        Set<String> requests = snapshot.requests().failovers();
        if (requests.isEmpty() || shard.members().size() < 2) {
            return Optional.empty();
        }
        return shard.primary()
                .flatMap(Member::up)
                .flatMap(primary -> shard.members().stream()
                        .filter(member -> requests.contains(token(member.toString(), primary.runId())))
                        .findFirst());
    }
}
