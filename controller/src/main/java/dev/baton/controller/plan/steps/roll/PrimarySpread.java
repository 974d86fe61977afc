package dev.baton.controller.plan.steps.roll;

import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;

import dev.baton.api.Scheduling;
import dev.baton.controller.model.Snapshot;
import dev.baton.controller.model.member.Location;
import dev.baton.controller.model.member.Member;
import dev.baton.controller.model.member.MemberPod;
import dev.baton.controller.plan.query.Disks;
import dev.baton.controller.plan.query.Resharding;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * Keeps half of the primaries from being on one node, or in one zone. Losing that would leave too few to elect their
 * successors, and the whole cluster would stop.
 *
 * <p>A crowded place may be relieved only by a chain of hand-overs, each making room for the one before. This finds the
 * shortest chain and begins at its end, so every hand-over is a step closer. Zones come before nodes.
 */
final class PrimarySpread {
    // With fewer, no placement keeps a majority.
    private static final int FEWEST_PRIMARIES = 3;

    private final Snapshot snapshot;
    private final List<Member> primaries;

    private PrimarySpread(Snapshot snapshot) {
        this.snapshot = snapshot;
        primaries = snapshot.primaries().toList();
    }

    /** The replica that should take over next; empty if none should, or if the cluster is not at rest. */
    static Optional<Member> next(Snapshot snapshot) {
        PrimarySpread spread = new PrimarySpread(snapshot);
        Scheduling scheduling = snapshot.desired().revision().scheduling();
        if (spread.primaries.size() < FEWEST_PRIMARIES || !snapshot.members().allMatch(snapshot::serves)) {
            return Optional.empty();
        }
        return spread.relieve(scheduling.zone().spread(), Location::zone, replica -> true)
                .or(() -> spread.relieve(scheduling.node().spread(), Location::node, spread::crowdsNoZone))
                .filter(replica -> spread.isAtRest());
    }

    private boolean isAtRest() {
        return snapshot.specError().isEmpty()
                && RollGate.byOwner(snapshot).isEmpty()
                && snapshot.members().noneMatch(snapshot::isInRoll)
                && snapshot.shards().stream()
                        .allMatch(shard ->
                                shard.members().size() <= snapshot.desired().membersPerShard())
                && !Resharding.isUnderWay(snapshot);
    }

    private Optional<Member> relieve(
            Scheduling.Spread rules, Function<Location, String> kind, Predicate<Member> allowed) {
        Map<String, Long> counts = count(kind);
        return counts.keySet().stream()
                .filter(place -> rules.shard().mode() != Scheduling.Mode.DISABLED
                        && !place.isEmpty()
                        && isCrowd(counts.getOrDefault(place, 0L)))
                .flatMap(place -> endOfChain(place, kind, counts, allowed).stream())
                .findFirst();
    }

    private Optional<Member> endOfChain(
            String crowded, Function<Location, String> kind, Map<String, Long> counts, Predicate<Member> allowed) {
        List<String> reached = new ArrayList<>(List.of(crowded));
        for (int next = 0; next < reached.size(); next++) {
            for (Member replica :
                    successorsOf(reached.get(next), kind).filter(allowed).toList()) {
                String place = placeOf(replica, kind);
                if (counts.getOrDefault(place, 0L) + 1 < counts.getOrDefault(crowded, 0L)) {
                    return Optional.of(replica);
                }
                if (!reached.contains(place)) {
                    reached.add(place);
                }
            }
        }
        return Optional.empty();
    }

    private Stream<Member> successorsOf(String place, Function<Location, String> kind) {
        return primaries.stream()
                .filter(primary -> placeOf(primary, kind).equals(place))
                .flatMap(primary -> snapshot.shardOf(primary).membersBeside(primary).stream())
                .filter(replica -> !placeOf(replica, kind).isEmpty()
                        && !replica.isOnLeavingNode()
                        && !Disks.isFailing(snapshot, replica));
    }

    private boolean crowdsNoZone(Member replica) {
        Map<String, Long> counts = count(Location::zone);
        String from = placeOf(snapshot.shardOf(replica).primary().orElseThrow(), Location::zone);
        String to = placeOf(replica, Location::zone);
        long after = counts.getOrDefault(to, 0L) + 1;
        return from.equals(to) || !isCrowd(after) || after <= counts.getOrDefault(from, 0L);
    }

    private boolean isCrowd(long count) {
        return 2 * count >= primaries.size();
    }

    private Map<String, Long> count(Function<Location, String> kind) {
        return primaries.stream().collect(groupingBy(primary -> placeOf(primary, kind), TreeMap::new, counting()));
    }

    private static String placeOf(Member member, Function<Location, String> kind) {
        return member.pod().map(MemberPod::location).map(kind).orElse("");
    }
}
