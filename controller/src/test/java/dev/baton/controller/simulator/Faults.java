package dev.baton.controller.simulator;

import dev.baton.controller.model.server.Slots;
import java.util.List;
import java.util.Optional;
import java.util.function.BiConsumer;

/** Makes faults happen. Most strike one shard, since it takes several in one place to endanger data. */
final class Faults {
    private final World world;
    private final Kubernetes kube;
    private final Operator operator;
    private final int unluckyShard;

    Faults(World world, Operator operator) {
        this.world = world;
        this.kube = world.kube;
        this.operator = operator;
        this.unluckyShard = world.between(0, world.spec.shards - 1);
    }

    void inject(Fault fault) {
        int shard =
                world.chance(0.7) ? unluckyShard : world.between(0, Math.min(world.spec.shards, Spec.MOST_SHARDS - 1));
        List<Pod> pods = kube.podsOf(shard);
        world.anyOf(pods).filter(pod -> pod.machine != null).ifPresent(pod -> inject(fault, pod, pods));
    }

    private void inject(Fault fault, Pod pod, List<Pod> shard) {
        world.surprise("FAULT", fault + " at " + pod + " on " + pod.machine);
        switch (fault) {
            case PROCESS_KILLED -> crash(pod);
            case SHARD_KILLED -> shard.forEach(this::crash);
            case PRIMARIES_KILLED ->
                List.copyOf(world.running).stream()
                        .filter(it -> it.self.ownsSlots())
                        .forEach(it -> crash(it.pod));
            case PROCESS_FROZEN ->
                Optional.ofNullable(pod.valkey).filter(it -> it.listening).ifPresent(this::freeze);
            case BACKUP_ASKED_FOR -> world.keeping.askForBackup();
            case HIBERNATED -> world.keeping.hibernate();
            case REPLICA_SLOW -> world.runningIn(pod.id.shard()).forEach(it -> it.slowUntil = world.now + duration());
            case LINK_BROKEN ->
                world.runningIn(pod.id.shard()).forEach(it -> ReplicationLinks.cut(it, world.now + duration()));
            case POD_DELETED -> kube.delete(pod, world.now);
            case POD_FORCE_DELETED -> forceDelete(pod);
            case POD_FAILED -> {
                crash(pod);
                pod.failed |= pod.machine.isReachable();
            }
            case POD_AND_VOLUME_DELETED -> wipe(pod);
            case SHARD_DELETED -> shard.forEach(this::wipe);
            case ALL_PODS_DELETED -> kube.pods.values().forEach(it -> kube.delete(it, world.now));
            case RESTORED_WITHOUT_STATUS -> restore(shard);
            case MACHINE_CORDONED -> cordon(pod.machine, false);
            case MACHINE_DRAINED -> cordon(pod.machine, true);
            case MACHINE_PARTITIONED -> lose(pod.machine, Machine.State.PARTITIONED);
            case MACHINE_OFF -> lose(pod.machine, Machine.State.OFF);
            case SERVICE_DELETED -> kube.services.remove(pod.id);
            case OBJECT_DELETED -> kube.missing.add(world.oneOf(List.of(Kubernetes.BUDGETS, Kubernetes.SECRETS)));
            case SLOTS_UNASSIGNED ->
                steadyPrimary(pod.id.shard())
                        .filter(any -> !world.spec.replicated)
                        .ifPresent(it -> it.self.slots = it.self.slots.minus(someSlots(it)));
            case SLOTS_MOVED -> toNextShard(pod.id.shard(), (from, to) -> world.bus.setSlots(to, someSlots(from)));
            case SLOT_HALF_MIGRATED -> toNextShard(pod.id.shard(), world.marks::abandonMove);
            case MIGRATION_CANCELLED -> world.migrations.cancelAll();
            case WRONG_PRIMARY -> misdirect(pod);
            case MESSAGES_REORDERED ->
                Optional.ofNullable(pod.valkey)
                        .filter(it -> it.answers() && it.self.replica && !world.spec.replicated)
                        .ifPresent(world.bus::deliverLate);
            case OPERATOR_DOWN -> operator.downUntil = world.now + duration();
        }
    }

    private void crash(Pod pod) {
        if (pod.valkey != null) {
            world.kubelets.kill(pod);
            pod.startsAt = world.now + (world.chance(0.7) ? 0 : 10_000);
        }
    }

    private void freeze(Valkey valkey) {
        valkey.frozen = true;
        if (world.chance(0.8)) {
            heal(valkey + " thaws", () -> valkey.frozen = valkey.savesUntil > 0);
        }
    }

    // The pod object goes at once, but its process runs until the kubelet notices.
    private void forceDelete(Pod pod) {
        if (pod.machine.isReachable()) {
            kube.pods.remove(pod.id);
            world.after(world.between(0, 2000), () -> {
                world.surprise("kubernetes", "kills what is left of " + pod);
                world.kubelets.kill(pod);
            });
        }
    }

    private void wipe(Pod pod) {
        if (world.chance(0.5)) {
            crash(pod);
        }
        kube.delete(pod, world.now);
        Optional.ofNullable(kube.volumes.get(pod.id)).ifPresent(volume -> volume.terminating = true);
    }

    // As from a backup of the resource and its volumes, in which one shard's are missing.
    private void restore(List<Pod> missing) {
        kube.lastSeen.clear();
        for (Pod pod : kube.pods.values()) {
            crash(pod);
            kube.delete(pod, world.now);
        }
        missing.forEach(this::wipe);
    }

    private void cordon(Machine machine, boolean drain) {
        machine.cordoned = true;
        machine.draining = drain;
        heal(machine + " is uncordoned", () -> {
            machine.cordoned = false;
            machine.draining = false;
        });
    }

    private void lose(Machine machine, Machine.State state) {
        if (!machine.isReachable()) {
            return;
        }
        machine.state = state;
        machine.lostAt = world.now;
        if (state == Machine.State.OFF) {
            kube.podsOn(machine).forEach(this::crash);
        }
        if (world.chance(0.8)) {
            heal(machine + " is back", () -> machine.state = Machine.State.UP);
        }
    }

    private void toNextShard(int shard, BiConsumer<Valkey, Valkey> move) {
        Optional<Valkey> from = steadyPrimary(shard);
        Optional<Valkey> to = steadyPrimary((shard + 1) % world.spec.shards);
        if (from.isPresent() && to.isPresent() && !from.equals(to)) {
            move.accept(from.get(), to.get());
        }
    }

    private void misdirect(Pod pod) {
        Valkey valkey = pod.valkey;
        if (valkey != null && valkey.answers() && valkey.self.replica && world.spec.shards > 1) {
            steadyPrimary((pod.id.shard() + 1) % world.spec.shards)
                    .map(primary -> valkey.conf.peers.get(primary.self.id))
                    .filter(NodeEntry::ownsSlots)
                    .ifPresent(valkey::follow);
        }
    }

    private Optional<Valkey> steadyPrimary(int shard) {
        return world.clients.primaryOf(shard).filter(it -> it.answers() && it.takesRequests(world.now));
    }

    private static Slots someSlots(Valkey primary) {
        int first = primary.self.slots.ranges().getFirst().first();
        return primary.self.slots.within(Slots.range(first, Math.min(first + 99, Slots.COUNT - 1)));
    }

    private void heal(String what, Runnable cure) {
        world.after(duration(), () -> {
            world.surprise("HEALED", what);
            cure.run();
        });
    }

    private long duration() {
        return world.oneOf(List.of(1000, 4000, 8000, 20_000, 70_000));
    }
}
