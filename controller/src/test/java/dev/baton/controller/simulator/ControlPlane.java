package dev.baton.controller.simulator;

import dev.baton.controller.model.member.MemberPod;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;

/** Kubernetes' own controllers: the scheduler, endpoints, volume protection, lost nodes, and {@code kubectl drain}. */
final class ControlPlane {
    private static final long NODE_GRACE = 40_000;
    private static final long TOLERATION = 300_000;

    private final World world;
    private final List<String> freedIps = new ArrayList<>();
    private final List<Pod> holdingIps = new ArrayList<>();

    ControlPlane(World world) {
        this.world = world;
    }

    void tick() {
        Kubernetes kube = world.kube;
        holdingIps.removeIf(pod -> kube.pods.get(pod.id) != pod && pod.valkey == null && freedIps.add(pod.ip));
        for (Pod pod : List.copyOf(kube.pods.values())) {
            if (pod.machine == null && pod.isTerminating()) {
                kube.pods.remove(pod.id);
            } else if (pod.machine == null) {
                schedule(pod);
            } else if (!pod.machine.isReachable()) {
                giveUpOn(pod);
            } else if (pod.machine.draining
                    && !pod.isTerminating()
                    && kube.budgetAllowsEvicting(pod, world.spec.replicas)) {
                world.surprise("drain", "evicts " + pod);
                kube.delete(pod, world.now);
            }
        }
        kube.volumes
                .entrySet()
                .removeIf(entry -> entry.getValue().terminating && !kube.pods.containsKey(entry.getKey()));
        for (Volume volume : kube.volumes.values()) {
            if (volume.bound && volume.capacity < volume.requested && world.chance(0.5)) {
                volume.capacity = volume.requested;
            }
        }
        kube.services.forEach((id, service) -> {
            Pod pod = Optional.ofNullable(kube.pods.get(id))
                    .filter(it -> it.routed)
                    .orElse(null);
            if (service.endpoint != pod && (pod == null || pod.ip != null) && world.chance(0.3)) {
                service.endpoint = pod;
            }
        });
    }

    private void schedule(Pod pod) {
        Kubernetes kube = world.kube;
        List<Machine> open = kube.machines.stream()
                .filter(machine -> machine.isReachable() && !machine.cordoned)
                .toList();
        Volume volume = pod.hasVolume() ? kube.volumes.get(pod.id) : null;
        if (pod.hasVolume() && (volume == null || volume.terminating)) {
            pod.trouble = Optional.of("its volume claim is being deleted");
        } else if (volume != null && volume.storageClass.equals(Spec.MISSING_CLASS)) {
            pod.trouble = Optional.of("no such class");
        } else if (open.isEmpty()) {
            pod.trouble = Optional.of("no node is schedulable");
        } else if (Spec.isLarge(pod.revision) && largePods() >= world.spec.roomForLarge) {
            pod.trouble = Optional.of("Insufficient memory");
        } else if (world.chance(0.7)) {
            List<Machine> apart = open.stream()
                    .filter(machine ->
                            kube.podsOf(pod.id.shard()).stream().noneMatch(other -> other.machine == machine))
                    .toList();
            pod.machine = world.oneOf(apart.isEmpty() || world.chance(0.1) ? open : apart);
            pod.ip = !freedIps.isEmpty() && world.chance(0.4) ? freedIps.removeLast() : world.name("10.0.0.");
            holdingIps.add(pod);
            pod.trouble = Optional.empty();
            pod.stage = MemberPod.Stage.WAITING;
            pod.since = world.now;
            pod.startsAt = world.now + world.between(0, world.chance(0.1) ? 12_000 : 1500);
            if (volume != null) {
                volume.bound = true;
                pod.directory = volume.directory;
            }
        }
    }

    private long largePods() {
        return world.kube.pods.values().stream()
                .filter(pod -> pod.machine != null && Spec.isLarge(pod.revision))
                .count();
    }

    static boolean takesForLost(Machine machine, long now) {
        return !machine.isReachable() && now - machine.lostAt > NODE_GRACE;
    }

    private void giveUpOn(Pod pod) {
        long lostFor = world.now - pod.machine.lostAt;
        if (takesForLost(pod.machine, world.now) && pod.isReady()) {
            pod.unreadySince = OptionalLong.of(world.now);
        }
        if (lostFor > TOLERATION && !pod.isTerminating()) {
            world.surprise("kubernetes", "evicts " + pod + " from its lost machine");
            world.kube.delete(pod, world.now);
        }
    }
}
