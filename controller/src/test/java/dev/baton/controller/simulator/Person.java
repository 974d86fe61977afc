package dev.baton.controller.simulator;

import dev.baton.controller.model.desired.Settings;
import dev.baton.controller.model.member.MemberId;
import dev.baton.controller.model.server.Slots;
import dev.baton.controller.plan.action.Reason;
import dev.baton.controller.plan.action.Wait;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Reads {@code Stalled} and, once it has lasted, does what its message says. Nothing else ever helps Baton. */
final class Person {
    private static final long PATIENCE = 15_000;
    private static final Pattern POD = Pattern.compile("c-valkey-(\\d+)-(\\d+)");
    private static final Pattern CLAIM = Pattern.compile("owns ([0-9,-]+)");

    private final World world;
    private final Map<Reason, Long> firstSeen = new EnumMap<>(Reason.class);
    private final Map<Reason, Long> lastSeen = new EnumMap<>(Reason.class);

    Person(World world) {
        this.world = world;
    }

    void read(List<Wait> status) {
        status.forEach(wait -> lastSeen.put(wait.reason(), world.now));
        firstSeen.keySet().removeIf(reason -> world.now - lastSeen.get(reason) > PATIENCE);
        // A hold is lifted only once all is repaired, so a repair that it held back would never converge.
        if (status.stream().anyMatch(wait -> wait.reason() == Reason.PAUSED || wait.reason() == Reason.OUTSIDE_WINDOW)
                && world.chance(0.1)
                && Health.isRepaired(world)) {
            world.event("person", "lets the roll go on");
            world.spec.hold(false, world.spec.rollout.canarySeconds(), List.of());
        }
        List<Wait> lasting = status.stream()
                .filter(wait -> wait.reason().needsPerson())
                .filter(wait -> world.now - firstSeen.computeIfAbsent(wait.reason(), it -> world.now) >= PATIENCE)
                .toList();
        world.anyOf(lasting).ifPresent(wait -> {
            firstSeen.clear();
            obey(wait);
        });
    }

    private void obey(Wait wait) {
        String message = wait.message();
        switch (wait.reason()) {
            case INVALID_SPEC, ADMISSION_REFUSED -> revert();
            case CONFIG_REJECTED, USER_REJECTED -> {
                world.event("person", "corrects the spec");
                world.spec.correctRejectedValues();
                if (message.contains("revert them")) {
                    world.spec.settings = world.kube.settings.getOrDefault(world.spec.revision.id(), Settings.NONE);
                }
            }
            case APPROVAL_NEEDED -> {
                if (world.chance(0.5)) {
                    named(message).ifPresent(this::bringBack);
                } else {
                    approve(message.substring(message.lastIndexOf('=') + 1));
                }
            }
            case POD_STUCK, VOLUME_MAY_HOLD_DATA -> named(message).ifPresent(pod -> unstick(pod, message));
            case TOPOLOGY_UNCLEAR -> {
                if (message.contains("Giving up a copy")) {
                    named(message).ifPresent(this::discard);
                } else if (message.endsWith("CLUSTER SETSLOT")) {
                    world.surprise("person", "settles the slot");
                    world.marks.settle();
                } else if (message.endsWith("Move the slots to one of them")) {
                    world.clients.primaryOf(wait.shard().orElseThrow()).ifPresent(primary -> gather(primary, message));
                }
            }
            case MEMORY_TOO_SMALL, DATA_DOES_NOT_FIT -> {
                world.event("person", "lifts maxmemory");
                world.spec.settings = world.spec.settings.only((name, value) -> !name.equals("maxmemory"));
            }
            default -> {}
        }
    }

    private void unstick(Pod pod, String message) {
        if (message.contains("grace period")) {
            if (pod.machine.state == Machine.State.OFF && world.chance(0.5)) {
                replace(pod.machine);
            } else {
                bringBack(pod);
            }
        } else if (message.contains("does not answer")) {
            if (world.chance(0.5)) {
                bringBack(pod);
            } else {
                world.surprise("person", "deletes " + pod);
                world.kube.delete(pod, world.now);
            }
        } else if (message.contains("no such class")) {
            world.spec.correctClass();
            world.event("person", "corrects the class");
        } else if (message.contains("no node is schedulable")) {
            addMachine();
        } else if (message.contains("Insufficient memory") && (Spec.works(world.spec.revision) || world.chance(0.5))) {
            world.surprise("person", "adds memory");
            world.spec.roomForLarge = Integer.MAX_VALUE;
        } else {
            revert();
        }
    }

    private void revert() {
        if (world.spec.invalid || !Spec.works(world.spec.revision)) {
            world.spec.revert();
            world.event("person", "reverts to " + world.spec);
        }
    }

    private void approve(String tokens) {
        world.event("person", "approves " + tokens);
        world.kube.approvals.clear();
        Stream.of(tokens.split(",")).filter(this::isGone).forEach(world.kube.approvals::add);
    }

    // Status asks them to know that. A server of which only two replies were lost plainly is not.
    private boolean isGone(String token) {
        return named("c-valkey-" + token)
                .filter(pod -> pod.valkey != null && pod.valkey.answers())
                .isEmpty();
    }

    private void bringBack(Pod pod) {
        if (pod.machine == null) {
            return;
        }
        world.surprise("person", "brings " + pod + " back");
        pod.machine.state = Machine.State.UP;
        if (pod.valkey != null) {
            pod.valkey.frozen = pod.valkey.savesUntil > 0;
        }
    }

    private void replace(Machine machine) {
        world.surprise("person", "deletes " + machine);
        world.kube.pods.values().removeIf(pod -> pod.machine == machine);
        world.kube.machines.remove(machine);
        addMachine();
    }

    private void addMachine() {
        world.surprise("person", "adds a machine");
        world.kube.machines.add(new Machine(world.name("machine-")));
    }

    private void discard(Pod pod) {
        world.surprise("person", "deletes " + pod + " and any volume");
        pod.discarded = true;
        world.kube.delete(pod, world.now);
        Optional.ofNullable(world.kube.volumes.get(pod.id)).ifPresent(volume -> volume.terminating = true);
        world.clients.writeOffStranded(pod.id.shard());
    }

    private void gather(Valkey primary, String message) {
        world.surprise("person", "moves the shard's slots to " + primary);
        CLAIM.matcher(message).results().forEach(claim -> world.bus.setSlots(primary, Slots.parse(claim.group(1))));
        world.clients.writeOffDestroyed(primary);
    }

    private Optional<Pod> named(String message) {
        Matcher name = POD.matcher(message);
        if (!name.find()) {
            return Optional.empty();
        }
        MemberId id = World.CLUSTER.member(Integer.parseInt(name.group(1)), Integer.parseInt(name.group(2)));
        return Optional.ofNullable(world.kube.pods.get(id));
    }
}
