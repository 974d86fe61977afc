package dev.baton.controller.simulator;

import java.util.Comparator;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/** The start script: a restarted primary does not listen while one of its replicas may hold more than it does. */
final class StartGuard {
    private static final long BEFORE_TAKEOVER = 1300;
    private static final Comparator<Valkey> BEST_FIRST =
            Comparator.comparingLong((Valkey it) -> -it.writes.offset()).thenComparing(it -> it.self.id);

    private final World world;

    StartGuard(World world) {
        this.world = world;
    }

    boolean letsStart(Valkey held) {
        if (!held.self.ownsSlots()) {
            return true;
        }
        boolean silence = false;
        Valkey best = null;
        for (NodeEntry entry : held.conf.peers.values()) {
            if (!held.self.id.equals(entry.follows)) {
                continue;
            }
            Valkey replica = behindService(entry.clientIp);
            if (replica == null) {
                silence = true;
            } else if (replica.self.id.equals(entry.id) && !replica.self.replica) {
                return true;
            } else if (replica.self.id.equals(entry.id)
                    && held.self.id.equals(replica.self.follows)
                    && hasData(replica, held)
                    && (best == null || BEST_FIRST.compare(replica, best) < 0)) {
                best = replica;
            }
        }
        if (silence && !held.isReleased()) {
            return false;
        }
        if (best != null) {
            promote(held, best);
        }
        return best == null;
    }

    private static boolean hasData(Valkey replica, Valkey held) {
        return replica.linkedSinceStart || (held.pod.directory.dump == null && !replica.writes.isEmpty());
    }

    private void promote(Valkey held, Valkey replica) {

        if (held.askedAt.isEmpty()) {
            held.askedAt = OptionalLong.of(world.now);
            world.surprise("start script", held + " promotes " + replica + " with FORCE");
            world.elections.force(replica);
        } else if (world.now - held.askedAt.getAsLong() >= BEFORE_TAKEOVER) {
            world.surprise("start script", held + " promotes " + replica + " with TAKEOVER");
            world.elections.takeOver(replica);
        }
    }

    private @Nullable Valkey behindService(@Nullable String ip) {
        for (Service service : world.kube.services.values()) {
            if (service.ip.equals(ip) && service.retiredAt.isEmpty() && service.endpoint != null) {
                return world.answeringAt(service.endpoint.ip);
            }
        }
        return null;
    }
}
