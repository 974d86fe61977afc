package dev.baton.controller.plan.query;

import static java.util.Comparator.comparing;
import static java.util.Comparator.comparingLong;
import static java.util.function.Predicate.not;

import dev.baton.controller.model.Snapshot;
import dev.baton.controller.model.member.Member;
import dev.baton.controller.model.server.ClusterNode;
import dev.baton.controller.model.server.HeldServer;
import dev.baton.controller.model.server.Replication;
import dev.baton.controller.model.server.Server;
import dev.baton.controller.model.topology.Shard;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Compares the copies of a shard that has no primary, in memory and in files. Nothing else does, in a pod or out of it.
 */
public final class BestCopy {
    private static final Comparator<Server.Up> BY_COPY = comparing(Server.Up::hasLiveCopy)
            .thenComparing(up -> !up.hasDiverged())
            // It began with nothing and has taken writes. Keys on another member's disk are from before that.
            .thenComparing(up -> up.ownsSlots() && up.vitals().startedEmpty() && up.hasKeys())
            .thenComparing(up -> up.hasKeys())
            .thenComparingLong(up -> hasCopy(up) ? up.offset() : 0L);

    private BestCopy() {}

    /** The running member that should get a shard with no primary. */
    public static Optional<Member> heir(Snapshot snapshot, Shard shard) {
        List<Member> candidates = shard.all().stream()
                .filter(member -> member.isUp() && !snapshot.followsAnotherShard(member))
                .filter(member -> shard.all().stream().noneMatch(other -> isFedBy(member, other)))
                .toList();
        return candidates.stream()
                .max(comparing((Member member) -> hasServedSinceALoss(snapshot, member))
                        .thenComparing(Member::answer, BY_COPY)
                        .thenComparing(member -> !member.isRetired() && !member.isStopping())
                        .thenComparing(member -> member.serverIs(not(Server.Up::isReplica)))
                        // Or a member that starts a moment later would have the same loss recorded again.
                        .thenComparing(member -> isRecorded(snapshot, member))
                        .thenComparing(Member::id, Comparator.reverseOrder()))
                .map(best -> furthestOfItsHistory(best, candidates));
    }

    // A replica that has started from its own disk can be ahead of one that lost its link earlier.
    private static Member furthestOfItsHistory(Member best, List<Member> candidates) {
        Server.Up known = best.answer();
        return candidates.stream()
                .filter(member -> known.isReplica() && member.serverIs(up -> up.isReplica() && !up.hasDiverged()))
                .filter(member ->
                        member.serverIs(up -> up.history().equals(known.history()) && up.offset() > known.offset()))
                .max(comparingLong(member -> member.answer().offset()))
                .orElse(best);
    }

    /**
     * Whether a replica followed its primary to the end. It then
     * lacks at most what was on its way, and no file is waited for.
     */
    public static boolean isCurrent(Snapshot snapshot, Member replica) {
        Shard shard = snapshot.shardOf(replica);
        return replica.serverIs(up -> hasKeptUp(shard, up) && !up.hasDiverged())
                && possibleOwners(shard).noneMatch(owner -> mayHaveSavedMore(snapshot, shard, owner));
    }

    /** Whether a replica kept up with its shard's last owner. One that was frozen through an election only seems to. */
    public static boolean hasKeptUp(Shard shard, Server.Up replica) {
        return replica.hasLiveCopy() && !replica.hasGap(Replication.Gap.FELL_BEHIND) && !hasMissedATerm(shard, replica);
    }

    private static boolean hasMissedATerm(Shard shard, Server.Up replica) {
        boolean termIsKnown = shard.owner()
                .filter(owner -> owner.epoch() == shard.lastSeen().epoch())
                .isPresent();
        return termIsKnown && !isOfLastTerm(shard, replica);
    }

    // A member that has lost both its pod and its Service can no longer be told by its address. Nor can one that took
    // over without the replica hearing of it.
    private static Stream<Member> possibleOwners(Shard shard) {
        return shard.ownersMember()
                .map(Stream::of)
                .orElseGet(() -> shard.members().stream().filter(member -> !shard.vacant() && !member.isUp()));
    }

    // A primary that was told to stop and did not hand over had no synced replica, and saved. Its next pod is waited
    // for until the node timeout, when Valkey would elect a replica too.
    private static boolean mayHaveSavedMore(Snapshot snapshot, Shard shard, Member owner) {
        boolean crashed = owner.podIs(pod -> !pod.terminating() && pod.servedUntilItEnded());
        return !crashed
                && owner.volumeIs(volume -> volume.bound() && !volume.terminating())
                && (owner.held().isPresent()
                        || shard.owner()
                                .filter(node -> snapshot.isFailing(node.id()))
                                .isEmpty());
    }

    /** Which of two copies holds more. */
    public enum Verdict {
        FILES,
        MEMORY,
        UNKNOWN
    }

    /** Compares the files of a restarted primary with a running member. In a tie, the one that need not load wins. */
    public static Verdict compare(Snapshot snapshot, HeldServer files, Member rival) {
        Server.Up running = rival.answer();
        if (!hasCopy(running)) {
            return Verdict.FILES;
        }
        if (files.extent() == HeldServer.Extent.NONE || isCurrent(snapshot, rival)) {
            return Verdict.MEMORY;
        }
        boolean live = running.hasLiveCopy() && !running.hasDiverged();
        long offset = running.offset();
        boolean further = files.offset() >= offset + (live ? 1 : 0);
        boolean related = files.history().equals(running.history());
        if (files.extent() == HeldServer.Extent.COMPLETE) {
            return live && related && !further ? Verdict.MEMORY : Verdict.FILES;
        }
        if (files.extent() == HeldServer.Extent.APPENDED) {
            return live && !running.hasGap(Replication.Gap.FELL_BEHIND) ? Verdict.MEMORY : Verdict.FILES;
        }
        Shard shard = snapshot.shardOf(rival);
        boolean comparable = related || (live && !hasMissedATerm(shard, running)) || isOfLastTerm(shard, running);
        if (!comparable && !running.hasPlace()) {
            return Verdict.UNKNOWN;
        }
        if (further && files.offset() > 0) {
            return Verdict.FILES;
        }
        // An earlier history's offset may count writes that a failover has lost. A snapshot has none only if it is
        // older than every replica of its term.
        return comparable || (files.offset() == 0 && !hasMissedATerm(shard, running))
                ? Verdict.MEMORY
                : Verdict.UNKNOWN;
    }

    /** Whether nothing shows which of two replicas holds more, because their offsets are of different histories. */
    public static boolean cannotCompare(Shard shard, Server.Up heir, Server.Up other) {
        // Another history is usually an earlier one. But a promotion that was interrupted begins a later one.
        boolean known = heir.history().equals(other.history())
                || (isOfLastTerm(shard, heir) && other.hasPlace() && other.offset() <= heir.offset());
        return heir.isReplica() && other.isReplica() && other.hasKeys() && !other.hasDiverged() && !known;
    }

    /** Whether a server's copy is of the history in which Baton saw the shard's last owner serve. */
    public static boolean isOfLastTerm(Shard shard, Server.Up server) {
        return shard.owner()
                .map(owner -> new Shard.Term(owner.epoch(), server.history()))
                .filter(term -> shard.lastSeen().term().equals(Optional.of(term)))
                .isPresent();
    }

    public static boolean hasCopy(Server.Up server) {
        return server.hasLiveCopy() || server.hasKeys();
    }

    // A member that returns after its shard was given up tells of the lost owner, at an epoch that may be the higher.
    // Promoting it would drop every write since.
    private static boolean hasServedSinceALoss(Snapshot snapshot, Member member) {
        Shard shard = snapshot.shardOf(member);
        Optional<String> owner = shard.owner().map(ClusterNode::id);
        return isRecorded(snapshot, member)
                && member.serverIs(up -> up.ownsSlots()
                        && up.hasKeys()
                        // If another was seen as primary since, or the owner
                        // is its own replica, it has missed an election.
                        && shard.lastSeen().runId().equals(Optional.of(up.runId()))
                        && owner.flatMap(up::peer)
                                .filter(node -> node.isReplicaOf(up.id()))
                                .isEmpty());
    }

    private static boolean isFedBy(Member replica, Member source) {
        return source.serverIs(from -> from.ownsSlots()
                && replica.serverIs(
                        up -> up.isReplicaOf(from.id()) && up.replication().link() == Replication.Link.UP));
    }

    /** Whether a loss is on record for this run of a server. */
    public static boolean isRecorded(Snapshot snapshot, Member member) {
        return member.serverIs(
                up -> snapshot.losses().stream().anyMatch(loss -> loss.runId().equals(up.runId())));
    }
}
