package dev.baton.controller.plan.query;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toSet;

import dev.baton.acl.Sha256;
import dev.baton.controller.model.ClusterId;
import dev.baton.controller.model.Snapshot;
import dev.baton.controller.model.desired.Requests;
import dev.baton.controller.model.member.Member;
import dev.baton.controller.model.server.Server;
import dev.baton.controller.model.topology.Shard;
import dev.baton.controller.plan.action.Reason;
import dev.baton.controller.plan.action.Wait;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * A person's word that a server which does not answer is really gone. A token names one run of one server in one term
 * of its shard's primary, so it gives up no other, and is spent as soon as that server shows life.
 */
public final class Approval {

    private Approval() {}

    public static boolean givesUp(Snapshot snapshot, Member member) {
        return given(snapshot, member).isPresent();
    }

    /** The tokens on the resource that are not spent. */
    public static Set<String> inUse(Snapshot snapshot) {
        return snapshot.everyMember()
                .flatMap(member -> given(snapshot, member).stream())
                .collect(toSet());
    }

    static Wait request(Snapshot snapshot, Shard shard, String doubt) {
        List<Member> silent = snapshot.everyMember()
                .filter(member -> token(snapshot, member).isPresent())
                .toList();
        String names = silent.stream().map(Member::toString).collect(joining(", "));
        String tokens = silent.stream()
                .flatMap(member -> token(snapshot, member).stream())
                .collect(joining(","));
        ClusterId cluster = snapshot.cluster();
        return Reason.APPROVAL_NEEDED.inShard(
                shard.index(),
                "%s. Bring it back or, if you know that these servers are gone (%s) and accept losing what only they hold, run: kubectl annotate -n %s valkeycluster %s --overwrite %s=%s"
                        .formatted(doubt, names, cluster.namespace(), cluster.name(), Requests.TAKEOVERS, tokens));
    }

    private static Optional<String> given(Snapshot snapshot, Member member) {
        return token(snapshot, member).filter(snapshot.requests().takeovers()::contains);
    }

    // A server that only waits to start, loads or refuses a password is alive, and has no token.
    private static Optional<String> token(Snapshot snapshot, Member member) {
        if (!member.isSilent(Server.Silence.NO_ANSWER)) {
            return Optional.empty();
        }
        Shard shard = snapshot.shardOf(member);
        String term = shard.owner()
                .map(owner -> owner.id() + owner.epoch())
                .or(() -> shard.lastSeen().runId())
                .orElse("");
        return member.pod()
                .filter(pod -> shard.primary().isEmpty())
                .map(pod -> Sha256.hex(term + pod.uid() + pod.since()).substring(0, 8))
                .map(hash -> shard.index() + "-" + member.id().index() + "-" + hash);
    }
}
