package dev.baton.controller.model.topology;

import static java.util.Comparator.comparing;
import static java.util.function.Predicate.not;

import dev.baton.controller.model.member.Member;
import dev.baton.controller.model.member.MemberPod;
import dev.baton.controller.model.server.ClusterNode;
import dev.baton.controller.model.server.Server;
import dev.baton.controller.model.server.Slots;
import java.util.List;
import java.util.Optional;

/**
 * One shard, and what its members' answers say about it.
 *
 * @param all its members by index, retired ones included
 * @param claims the nodes, answering or not, that own slots on its behalf, highest epoch first; normally one
 * @param vacant every slot belongs to other shards: this one is new, or has been emptied
 */
public record Shard(int index, List<Member> all, List<ClusterNode> claims, LastSeen lastSeen, boolean vacant) {

    /** What status recorded when the shard last had a primary. */
    public record LastSeen(Slots slots, Optional<String> runId) {
        public static final LastSeen NEVER = new LastSeen(Slots.NONE, Optional.empty());
    }

    /** The members that count toward the shard's size. */
    public List<Member> members() {
        return all.stream().filter(not(Member::isRetired)).toList();
    }

    public List<Member> membersBeside(Member member) {
        return all.stream()
                .filter(other -> !other.isRetired() && !other.is(member))
                .toList();
    }

    public Optional<ClusterNode> owner() {
        return claims.isEmpty() ? Optional.empty() : Optional.of(claims.getFirst());
    }

    public Slots slots() {
        return claims.stream().map(ClusterNode::slots).reduce(Slots.NONE, Slots::plus);
    }

    /** The member that answers as the owner of the slots. */
    public Optional<Member> primary() {
        for (Member member : all) {
            if (isPrimary(member)) {
                return Optional.of(member);
            }
        }
        return Optional.empty();
    }

    /** The member that the others should follow: the primary or, in a vacant shard, the one that is to take slots. */
    public Optional<Member> leader() {
        if (!vacant) {
            return primary();
        }
        return members().stream()
                .filter(member -> member.serverIs(not(Server.Up::isReplica)) && !member.podIs(MemberPod::terminating))
                .min(comparing((Member member) -> !isFollowed(member))
                        .thenComparing(
                                member -> !member.podIs(pod -> pod.notes().leads())));
    }

    private boolean isFollowed(Member member) {
        String id = member.up().orElseThrow().id();
        return all.stream().anyMatch(other -> other.serverIs(up -> up.self().isReplicaOf(id)));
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

    /** Whether it has a primary that answers and is not stopping. */
    public boolean hasSteadyPrimary() {
        return primary().filter(this::serves).isPresent();
    }

    public boolean serves(Member member) {
        return whyNotServing(member).isEmpty();
    }

    /** Why a member is neither the primary nor a replica that receives its stream; empty if it is one of them. */
    public Optional<String> whyNotServing(Member member) {
        if (member.pod().isEmpty()) {
            return Optional.of("its pod is being created");
        }
        MemberPod pod = member.pod().get();
        if (pod.terminating()) {
            return Optional.of("its pod is stopping");
        }
        return switch (member.server()) {
            case Server.Down down ->
                Optional.of(
                        pod.stage() == MemberPod.Stage.UNSCHEDULED
                                ? "its pod waits for a node"
                                : "its pod is starting");
            case Server.Silent silent -> Optional.of(silent.detail());
            case Server.Up up -> leader().filter(member::is).isPresent() ? Optional.empty() : whyNotLinked(up);
        };
    }

    /** As {@link #whyNotServing}, and a replica must also have reached an offset read from the primary before it. */
    public Optional<String> whyNotSynced(Member member) {
        return whyNotServing(member).or(() -> {
            long needed =
                    leader().flatMap(Member::up).orElseThrow().replication().offset();
            boolean behind = member.serverIs(up -> up.replication().offset() < needed);
            return behind ? Optional.of("catching up") : Optional.empty();
        });
    }

    // A link that is "up" proves little by itself: it is also up to a stranger, or to a primary that has been emptied.
    private Optional<String> whyNotLinked(Server.Up replica) {
        Optional<Server.Up> primary = leader().flatMap(Member::up);
        if (primary.isEmpty()) {
            return Optional.of("the shard has no primary");
        }
        if (!replica.self().isReplicaOf(primary.get().id())) {
            return Optional.of("joining the shard");
        }
        if (replica.hasDiverged()) {
            return Optional.of("it has failed to apply writes");
        }
        return switch (replica.replication().link()) {
            case SYNCING -> Optional.of("full sync in progress");
            case DOWN, NONE -> Optional.of("connecting to the primary");
            case UP ->
                replica.replication()
                                .history()
                                .equals(primary.get().replication().history())
                        ? Optional.empty()
                        : Optional.of("holds another history than the primary");
        };
    }
}
