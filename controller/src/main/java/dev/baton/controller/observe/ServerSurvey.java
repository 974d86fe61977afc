package dev.baton.controller.observe;

import dev.baton.controller.model.member.MemberId;
import dev.baton.controller.model.server.ClusterNode;
import dev.baton.controller.model.server.Server;
import dev.baton.controller.model.server.Slots;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Asks every server twice, and finishes the first round before it begins the second. That gives two things which one
 * round cannot: a primary's offset that is older than its replicas', and roles that all held at one instant. Read once,
 * in the middle of a hand-over, both members of a shard can seem to be replicas.
 *
 * <p>In the same way, slots that are changing hands can seem to have no owner. That is believed only when read twice.
 */
final class ServerSurvey {
    private static final int ATTEMPTS = 4;
    private static final Server CHANGING = new Server.Silent(Server.Silence.NO_ANSWER, "its role is changing");

    private ServerSurvey() {}

    static Map<MemberId, Server> of(List<ServerReader> readers) {
        // Servers that agree share one copy of what they believe, so the planner reads it once.
        Map<Map<String, ClusterNode>, Map<String, ClusterNode>> views = new ConcurrentHashMap<>();
        List<Optional<Server>> servers = List.of();
        Slots ownedBefore = Slots.ALL;
        for (int attempt = 0; attempt < ATTEMPTS; attempt++) {
            List<ServerReader.Glance> glances = Concurrently.map(
                    readers, reader -> reader.glance(view -> views.computeIfAbsent(view, same -> same)));
            servers = Concurrently.map(glances, ServerReader.Glance::confirm);
            Slots owned = owned(servers);
            if (servers.stream().allMatch(Optional::isPresent)
                    && (owned.equals(Slots.ALL) || owned.equals(ownedBefore))) {
                break;
            }
            ownedBefore = owned;
        }
        Map<MemberId, Server> byMember = new HashMap<>();
        for (int i = 0; i < readers.size(); i++) {
            byMember.put(readers.get(i).member(), servers.get(i).orElse(CHANGING));
        }
        return byMember;
    }

    private static Slots owned(List<Optional<Server>> servers) {
        return Slots.union(servers.stream()
                .map(it ->
                        it.orElse(CHANGING) instanceof Server.Up up ? up.self().slots() : Slots.NONE));
    }
}
