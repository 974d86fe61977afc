package dev.baton.controller.simulator;

import dev.baton.api.ValkeyClusterStatus;
import dev.baton.controller.model.desired.Revision;
import dev.baton.controller.model.desired.Settings;
import dev.baton.controller.model.desired.Trial;
import dev.baton.controller.model.member.MemberId;
import dev.baton.controller.model.topology.Shard;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;

/** The objects in the API server. */
final class Kubernetes {
    static final String BUDGETS = "budgets";
    static final String SECRETS = "secrets";

    final List<Machine> machines = new ArrayList<>();
    final Map<MemberId, Pod> pods = new TreeMap<>();
    final Map<MemberId, Service> services = new TreeMap<>();
    final Map<MemberId, Volume> volumes = new TreeMap<>();
    final Map<String, Revision> revisions = new TreeMap<>();
    final Map<String, Long> proofs = new TreeMap<>();

    /** Supporting objects that do not exist. */
    final Set<String> missing = new TreeSet<>(List.of(BUDGETS, SECRETS));

    final Map<String, Settings> settings = new TreeMap<>();
    final Map<String, Trial> trials = new TreeMap<>();

    Acl acl = Acl.NONE;
    String triedRules = "";
    int passwordStep;
    /** The request to rotate that was last taken up. */
    int rotation;

    final Set<String> approvals = new TreeSet<>();
    final Map<Integer, Shard.LastSeen> lastSeen = new TreeMap<>();
    final List<ValkeyClusterStatus.DataLoss> losses = new ArrayList<>();

    List<Pod> podsOf(int shard) {
        return pods.values().stream().filter(pod -> pod.id.shard() == shard).toList();
    }

    List<Pod> podsOn(Machine machine) {
        return pods.values().stream().filter(pod -> pod.machine == machine).toList();
    }

    boolean isRetired(MemberId id) {
        return (services.containsKey(id) && services.get(id).isRetired())
                || (volumes.containsKey(id) && volumes.get(id).isRetired());
    }

    void delete(Pod pod, long now) {
        if (!pod.isTerminating()) {
            pod.deletedAt = OptionalLong.of(now);
        }
    }

    boolean budgetAllowsEvicting(Pod pod, int replicas) {
        long left = podsOf(pod.id.shard()).stream()
                .filter(other -> other != pod && other.isReady() && !other.isRestarting() && !other.isTerminating())
                .count();
        return missing.contains(BUDGETS) || left >= Math.max(1, replicas);
    }
}
