package dev.baton.controller.valkey;

import static java.util.Objects.requireNonNull;

import dev.baton.acl.SystemUser;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;

/** One {@link Connection} per pod, kept between passes. */
public final class Connections implements AutoCloseable {
    private final Dialer dialer = new Dialer();
    private final Map<String, Map<String, Connection>> byCluster = new ConcurrentHashMap<>();

    private final Consumer<String> onLoss;

    /**
     * {@code onLoss} is told the cluster of each connection that
     * a server's side closes, as it does when the server dies.
     */
    public Connections(Consumer<String> onLoss) {
        this.onLoss = onLoss;
    }

    /** The connections to exactly these endpoints, by pod uid. The cluster's other connections are closed. */
    public Map<String, Connection> to(String cluster, List<Endpoint> endpoints) {
        return keep(cluster, endpoints, () -> onLoss.accept(cluster));
    }

    /** The same for a second set, by which another port is tried. */
    public Map<String, Connection> beside(String cluster, List<Endpoint> endpoints) {
        return keep(cluster + " beside", endpoints, () -> {});
    }

    private Map<String, Connection> keep(String cluster, List<Endpoint> endpoints, Runnable lost) {
        Map<String, Connection> former = new HashMap<>(byCluster.getOrDefault(cluster, Map.of()));
        Map<String, Connection> current = new HashMap<>();
        for (Endpoint endpoint : endpoints) {
            Connection known = former.get(endpoint.pod());
            boolean reusable = known != null && known.follow(endpoint);
            current.put(
                    endpoint.pod(),
                    reusable
                            ? requireNonNull(former.remove(endpoint.pod()))
                            : new Connection(dialer, endpoint, SystemUser.OPERATOR, lost));
        }
        former.values().forEach(Connection::close);
        if (current.isEmpty()) {
            byCluster.remove(cluster);
        } else {
            byCluster.put(cluster, current);
        }
        return Map.copyOf(current);
    }

    @Override
    public void close() {
        dialer.close();
    }
}
