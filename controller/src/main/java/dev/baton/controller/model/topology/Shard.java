package dev.baton.controller.model.topology;

import static java.util.Comparator.comparing;
import static java.util.Objects.requireNonNull;
import static java.util.function.Predicate.not;

import dev.baton.controller.model.member.Annotation;
import dev.baton.controller.model.member.Member;
import dev.baton.controller.model.member.MemberId;
import dev.baton.controller.model.server.ClusterNode;
import dev.baton.controller.model.server.HeldServer;
import dev.baton.controller.model.server.Server;
import dev.baton.controller.model.server.Slots;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** One shard, and what its members' answers say about it. */
public final class Shard {
    private final int index;
    private final List<Member> all;
    private final List<ClusterNode> claims;
    private final LastSeen lastSeen;
    private final boolean vacant;
    private final List<Member> members;
    private final Slots slots;
    private final Optional<Member> primary;
    private final Map<MemberId, Phase> phases = new HashMap<>();

    /**
     * What was recorded when the shard last had a primary.
     *
     * @param term that primary's epoch and replication id
     */
    public record LastSeen(Slots slots, Optional<String> runId, Optional<Term> term) {
        public static final LastSeen NEVER = new LastSeen(Slots.NONE, Optional.empty(), Optional.empty());

        /** Whether the record is of a later time than a claim. */
        public boolean outranks(ClusterNode claim) {
            return epoch() > claim.epoch();
        }

        public long epoch() {
            return term.map(Term::epoch).orElse(-1L);
        }
    }

    /** One primary's time in office. Offsets compare only within one history. */
    public record Term(long epoch, String history) {}

    public Shard(int index, List<Member> all, List<ClusterNode> claims, LastSeen lastSeen, boolean vacant) {
        this.index = index;
        this.all = all;
        this.claims = claims;
        this.lastSeen = lastSeen;
        this.vacant = vacant;
        members = all.stream().filter(not(Member::isRetired)).toList();
        slots = claims.stream().map(ClusterNode::slots).reduce(Slots.NONE, Slots::plus);
        primary = all.stream().filter(this::isPrimary).findFirst();
        Optional<Member> leader = leader();
        all.forEach(member -> phases.put(member.id(), Phase.of(member, leader)));
    }

    public int index() {
        return index;
    }

    /** Its members by index, retired ones included. */
    public List<Member> all() {
        return all;
    }

    /** The members that count toward the shard's size. */
    public List<Member> members() {
        return members;
    }

    /** The nodes, answering or not, that own slots on its behalf, highest epoch first; normally one. */
    public List<ClusterNode> claims() {
        return claims;
    }

    public LastSeen lastSeen() {
        return lastSeen;
    }

    /**
     * What to record now. Slots that nobody owns stay listed where they were, and the rest stays until another server takes
     * over. That is how a later pass knows where their keys are, and whether those have been lost.
     *
     * @param lost the shards with no primary, whose claims are hearsay and may be out of date
     */
    public LastSeen seenNow(Slots unowned, List<Shard> lost) {
        Stream<ClusterNode> hearsay = lost.stream().flatMap(shard -> shard.claims.stream());
        Slots open = unowned.plus(Slots.union(hearsay.filter(lastSeen::outranks).map(ClusterNode::slots)));
        Slots gone = Slots.union(lost.stream().filter(it -> it != this).map(it -> it.reportedSince(lastSeen.epoch())));
        if (primary.isPresent() && !mayBeDeposed()) {
            Server.Up server = primary.get().answer();
            Term term = new Term(server.self().epoch(), server.history());
            return new LastSeen(
                    slots.plus(lastSeen.slots().within(open).minus(gone)),
                    Optional.of(server.runId()),
                    Optional.of(term));
        }

        Slots kept = lastSeen.slots().within(open.plus(slots)).minus(gone);
        kept = lastSeen.term().isPresent() ? kept.plus(reportedSince(lastSeen.epoch())) : kept;
        return vacant && kept.isEmpty() ? LastSeen.NEVER : new LastSeen(kept, lastSeen.runId(), lastSeen.term());
    }

    /** Whether its owner is of an earlier term than the last one seen, while a member that may hold that term has not spoken. */
    public boolean mayBeDeposed() {
        return owner().filter(lastSeen::outranks).isPresent()
                && all.stream()
                        .anyMatch(member -> member.isSilent(Server.Silence.NO_ANSWER)
                                || (member.keepsVolume() && member.mayHideData()));
    }

    /** Whether every slot belongs to other shards: this one is new, or has been emptied. */
    public boolean vacant() {
        return vacant;
    }

    public Slots slots() {
        return slots;
    }

    /** The slots that are this shard's, whatever a node of another claims: by any server's word, a report or the record. */
    public Slots slotsSince(ClusterNode claim) {
        return slots.plus(reportedSince(claim.epoch())).plus(lastSeen.outranks(claim) ? lastSeen.slots() : Slots.NONE);
    }

    /** What its restarted primaries report having owned at a later epoch. */
    public Slots reportedSince(long epoch) {
        return Slots.union(reported().filter(it -> it.epoch() > epoch).map(ClusterNode::slots));
    }

    /** What its restarted primaries say that they were. */
    public Stream<ClusterNode> reported() {
        return all.stream().flatMap(member -> member.held().stream()).map(HeldServer::self);
    }

    /** The slots that hearsay gives a lost owner, although its own report lacks them. */
    public Slots disowned(ClusterNode claim) {
        return Slots.union(reported()
                .filter(own -> own.id().equals(claim.id()) && own.epoch() >= claim.epoch())
                .map(own -> claim.slots().minus(own.slots())));
    }

    /** The member that answers as the owner of the slots. */
    public Optional<Member> primary() {
        return primary;
    }

    public Phase phaseOf(Member member) {
        return requireNonNull(phases.get(member.id()));
    }

    public List<Member> membersBeside(Member member) {
        return members.stream().filter(not(member::is)).toList();
    }

    public Optional<ClusterNode> owner() {
        return claims.isEmpty() ? Optional.empty() : Optional.of(claims.getFirst());
    }

    /** The member that the others should follow: the primary or, in a vacant shard, the one that is to take slots. */
    public Optional<Member> leader() {
        if (!vacant) {
            return primary();
        }
        return members().stream()
                .filter(member -> member.serverIs(not(Server.Up::isReplica)) && !member.isStopping())
                .min(comparing((Member member) -> !isFollowed(member))
                        .thenComparing(member -> !member.has(Annotation.LEADS)));
    }

    private boolean isFollowed(Member member) {
        String id = member.answer().id();
        return all.stream().anyMatch(other -> other.serverIs(up -> up.isReplicaOf(id)));
    }

    public boolean isPrimary(Member member) {
        return !claims.isEmpty()
                && member.serverIs(up -> up.id().equals(claims.getFirst().id()));
    }

    /** The member at the owner's address, whether or not the owner still runs there. */
    public Optional<Member> ownersMember() {
        return owner().flatMap(owner -> all.stream()
                .filter(member -> member.hasAddress(owner.address()))
                .findFirst());
    }

    /**
     * In mode Replication a former primary holds its clients' writes until it follows. Until then it cannot shut down,
     * and heeds its maxmemory.
     */
    public boolean isStillPaused(Member member) {
        return member.appointment().isPresent()
                && primaryIs(it -> !it.is(member)
                        && member.serverIs(up -> !up.isReplicaOf(it.answer().id())));
    }

    /** Whether it is known to have had slots, and so perhaps keys. */
    public boolean hasServed() {
        return owner().isPresent() || !lastSeen.slots().isEmpty();
    }

    public boolean isAtOwnersAddress(Member member) {
        return ownersMember().filter(member::is).isPresent();
    }

    public boolean primaryIs(Predicate<Member> test) {
        return primary.isPresent() && test.test(primary.get());
    }

    /** Whether it has a primary that answers and is not stopping. */
    public boolean hasSteadyPrimary() {
        return primaryIs(this::serves);
    }

    public boolean serves(Member member) {
        return whyNotServing(member).isEmpty();
    }

    public Optional<String> whyNotServing(Member member) {
        return phaseOf(member).whyNotServing();
    }

    public Optional<String> whyNotSynced(Member member) {
        return phaseOf(member) instanceof Phase.CatchingUp ? Optional.of("catching up") : whyNotServing(member);
    }
}
