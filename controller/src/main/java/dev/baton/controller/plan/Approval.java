package dev.baton.controller.plan;

import static java.util.stream.Collectors.joining;

import dev.baton.acl.Sha256;
import dev.baton.controller.model.ClusterId;
import dev.baton.controller.model.Member;
import dev.baton.controller.model.MemberPod;
import dev.baton.controller.model.Server;
import dev.baton.controller.model.Shard;
import dev.baton.controller.model.Snapshot;
import java.time.Instant;
import java.util.Optional;

/**
 * A person's word that a shard's silent members are really gone. A token names one term of one primary, so it cannot
 * approve anything later.
 */
public final class Approval {

    /** The annotation on a {@code ValkeyCluster} that holds tokens, separated by commas. */
    public static final String ANNOTATION = "valkey.baton.dev/approve-takeover";

    private Approval() {}

    private static boolean isGiven(Snapshot snapshot, Shard shard) {
        return token(shard).filter(snapshot.requests().takeovers()::contains).isPresent();
    }

    /** Whether a member is given up. One that shows any life is not, even if it only waits to start or is loading. */
    static boolean givesUp(Snapshot snapshot, Member member) {
        boolean mayBeGone = member.isSilent(Server.Silence.NO_ANSWER)
                || (member.isSilent(Server.Silence.NOT_LISTENING) && member.podIs(MemberPod::terminating));
        return mayBeGone && isGiven(snapshot, snapshot.shardOf(member));
    }

    /** Whether there are tokens, and none applies any longer to a shard that has no primary. */
    static boolean isSpent(Snapshot snapshot) {
        return !snapshot.requests().takeovers().isEmpty()
                && snapshot.shards().stream().noneMatch(shard -> isGiven(snapshot, shard));
    }

    static Wait request(Snapshot snapshot, Shard shard, String doubt) {
        String tokens = snapshot.shards().stream()
                .filter(other -> other.all().stream().anyMatch(Member::isSilent))
                .flatMap(other -> token(other).stream())
                .collect(joining(","));
        ClusterId cluster = snapshot.cluster();
        return Wait.inShard(
                shard.index(),
                Reason.APPROVAL_NEEDED,
                "%s. Bring it back or, if you know that it is gone and accept losing what only it holds, run: kubectl annotate -n %s valkeycluster %s --overwrite %s=%s"
                        .formatted(doubt, cluster.namespace(), cluster.name(), ANNOTATION, tokens));
    }

    private static Optional<String> token(Shard shard) {
        if (shard.primary().isPresent()) {
            return Optional.empty();
        }
        // A shard that has never been seen with a primary has no term, so its pods stand in.
        String term = shard.owner()
                .map(owner -> owner.id() + owner.epoch())
                .or(() -> shard.lastSeen().runId())
                .orElseGet(() -> shard.all().stream()
                        .flatMap(member -> member.pod().stream())
                        .map(MemberPod::uid)
                        .collect(joining()));
        // A release uses the token up, or one missed reply would give up the server that it has started.
        String releases = shard.all().stream()
                .flatMap(member -> member.pod().flatMap(pod -> pod.notes().releasedRun()).stream())
                .map(Instant::toString)
                .collect(joining());
        return Optional.of(shard.index() + "-" + Sha256.hex(term + releases).substring(0, 8));
    }
}
