package dev.baton.controller.plan.query;

import dev.baton.controller.model.Snapshot;
import dev.baton.controller.model.Timings;
import dev.baton.controller.model.member.Member;
import dev.baton.controller.model.server.Server;
import dev.baton.controller.model.topology.Shard;
import dev.baton.controller.plan.action.Reason;
import dev.baton.controller.plan.action.Wait;

/** What status says while Baton cannot tell who holds a shard's data. */
public final class Doubts {

    /** No message advises deleting what may hold data. The docs say how, and what it costs. */
    public static final String GIVING_UP = ". If that copy is not needed, see \"Giving up a copy\" in docs/faults.md";

    private Doubts() {}

    public static Wait awaitSilent(Snapshot snapshot, Member silent) {
        return awaitSilent(snapshot, silent, "it has no primary, and " + silent + " does not answer but may still run");
    }

    public static Wait awaitSilent(Snapshot snapshot, Member silent, String doubt) {
        Shard shard = snapshot.shardOf(silent);
        boolean lasting = silent.isSilent(Server.Silence.NO_ANSWER)
                && (silent.isUnreadyFor(Timings.VALKEY_ELECTS, snapshot.now())
                        || (snapshot.voters().count() < snapshot.quorum()
                                && shard.owner()
                                        .filter(owner -> snapshot.isFailing(owner.id()))
                                        .isPresent()));
        // A server that is loading may be the primary when it has done.
        boolean loading = shard.all().stream().anyMatch(member -> member.isSilent(Server.Silence.LOADING));
        return lasting && !loading
                ? Approval.request(snapshot, shard, doubt)
                : Reason.HELD_BY_RULE.inShard(shard.index(), doubt);
    }

    public static Wait awaitRescue(Member member, String why) {
        return Reason.TOPOLOGY_UNCLEAR.at(
                member, member + " " + why + ", so Baton leaves it as it is. Copy what you need from it" + GIVING_UP);
    }

    public static Wait awaitChoice(Member member, Member rival) {
        return awaitRescue(
                member, "and " + rival + " hold copies from different histories, and either may be the later");
    }

    public static Wait awaitVolume(int shard, Member member) {
        return member.trouble()
                .map(trouble -> Reason.VOLUME_MAY_HOLD_DATA.inShard(
                        shard,
                        "the volume of " + member + " may hold the only copy, but its pod cannot start ("
                                + trouble
                                + "). Remove the cause or revert the spec" + GIVING_UP))
                .orElseGet(() -> Reason.HELD_BY_RULE.inShard(shard, "waiting for " + member + ", which may hold data"));
    }
}
