package dev.baton.controller.plan.steps.roll;

import static java.util.Comparator.comparingLong;
import static java.util.function.Predicate.not;

import dev.baton.api.Scheduling;
import dev.baton.controller.model.Snapshot;
import dev.baton.controller.model.member.Member;
import dev.baton.controller.model.member.MemberId;
import dev.baton.controller.model.topology.Shard;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/**
 * Picks the indexes of new members, above those of all removed members that have left something behind. A client that
 * connected through a retired address reached another pod, and keeps that connection. If the address or its name were a
 * primary's again, that pod would redirect the client to itself for ever.
 */
public final class MemberIndexes {
    private MemberIndexes() {}

    /** The lowest such indexes or, where an index decides the zone, those that even the zones out. */
    public static List<MemberId> free(Snapshot snapshot, Shard shard, int count) {
        int zones = pinnedZones(snapshot);
        int lowest = shard.all().stream()
                .filter(Member::isRetired)
                .mapToInt(member -> member.id().index() + 1)
                .max()
                .orElse(0);
        List<Integer> taken = new ArrayList<>(indexes(shard));
        List<MemberId> places = new ArrayList<>();
        while (places.size() < count) {
            int index = Stream.iterate(lowest, next -> next + 1)
                    .limit((taken.size() + 1L) * zones)
                    .filter(not(taken::contains))
                    .min(comparingLong((Integer free) -> inZoneOf(free, taken, zones))
                            .thenComparingInt(free -> free))
                    .orElseThrow();
            taken.add(index);
            places.add(snapshot.cluster().member(shard.index(), index));
        }
        return places;
    }

    /** How many of its shard's members are pinned to this one's zone; all of them if zones are not pinned. */
    static long inZoneOf(Snapshot snapshot, Member member) {
        return inZoneOf(member.id().index(), indexes(snapshot.shardOf(member)), pinnedZones(snapshot));
    }

    private static long inZoneOf(int index, List<Integer> indexes, int zones) {
        return indexes.stream().filter(other -> other % zones == index % zones).count();
    }

    private static List<Integer> indexes(Shard shard) {
        return shard.members().stream().map(member -> member.id().index()).toList();
    }

    private static int pinnedZones(Snapshot snapshot) {
        Scheduling.Pinning pinning =
                snapshot.desired().revision().scheduling().zone().pinning();
        return pinning == null ? 1 : Math.max(1, pinning.zones().size());
    }
}
