package dev.baton.controller.plan;

import static java.util.Comparator.comparingLong;
import static java.util.function.Predicate.not;

import dev.baton.api.Scheduling;
import dev.baton.controller.model.MemberId;
import dev.baton.controller.model.Shard;
import dev.baton.controller.model.Snapshot;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.stream.Stream;

/**
 * Picks the indexes of new members. One is free only when nothing is left of the member that had it, not even the
 * address: a client that connected through a retired address reached another pod, and keeps that connection. If the
 * address were a primary's again, that pod would redirect the client to itself for ever.
 */
final class Places {
    private Places() {}

    /** The lowest free indexes or, where an index decides the zone, those that even the zones out. */
    static List<MemberId> free(Snapshot snapshot, Shard shard, int count) {
        Scheduling.Pinning pinning =
                snapshot.desired().revision().scheduling().zone().pinning();
        int zones = pinning == null ? 1 : Math.max(1, pinning.zones().size());
        List<Integer> taken = new ArrayList<>();
        List<Integer> zonesInUse = new ArrayList<>();
        shard.all().forEach(member -> taken.add(member.id().index()));
        shard.members().forEach(member -> zonesInUse.add(member.id().index() % zones));

        List<MemberId> places = new ArrayList<>();
        while (places.size() < count) {
            int index = Stream.iterate(0, next -> next + 1)
                    .limit((taken.size() + 1L) * zones)
                    .filter(not(taken::contains))
                    .min(comparingLong((Integer free) -> Collections.frequency(zonesInUse, free % zones))
                            .thenComparingInt(free -> free))
                    .orElseThrow();
            taken.add(index);
            zonesInUse.add(index % zones);
            places.add(snapshot.cluster().member(shard.index(), index));
        }
        return places;
    }
}
