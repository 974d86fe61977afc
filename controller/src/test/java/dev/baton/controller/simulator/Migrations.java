package dev.baton.controller.simulator;

import dev.baton.controller.model.server.Slots;
import dev.baton.controller.model.server.Transfers;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** {@code CLUSTER MIGRATESLOTS}: a job takes time, and then moves its slots with all their keys, or nothing. */
final class Migrations {
    private static final class Job {
        final Valkey source;
        final Valkey target;
        final Slots slots;
        final long endsAt;
        final Runnable onFailure;
        Transfers.State state = Transfers.State.RUNNING;
        long updated;

        Job(Valkey source, Valkey target, Slots slots, long endsAt, Runnable onFailure) {
            this.source = source;
            this.target = target;
            this.slots = slots;
            this.endsAt = endsAt;
            this.onFailure = onFailure;
        }
    }

    private static final long REPL_TIMEOUT = 60_000;

    private final World world;
    private final List<Job> newestFirst = new ArrayList<>();

    Migrations(World world) {
        this.world = world;
    }

    /** Returns the error reply, if any: OK proves nothing. */
    Optional<String> start(Valkey source, Valkey target, Slots slots, Runnable onFailure) {
        if (source.self.replica || !slots.minus(source.self.slots).isEmpty()) {
            return Optional.of("ERR Slots are not served by this node.");
        }
        if (running().anyMatch(job -> !job.slots.within(slots).isEmpty())) {
            return Optional.of("ERR I am already migrating slot");
        }
        Job job = new Job(
                source, target, slots, world.now + world.between(0, world.chance(0.15) ? 8000 : 700), onFailure);
        job.updated = world.now;
        newestFirst.addFirst(job);
        return Optional.empty();
    }

    void tick() {
        for (Job job : running().toList()) {
            if (!isPrimary(job.source)
                    || !isPrimary(job.target)
                    || !job.slots.minus(job.source.self.slots).isEmpty()
                    || world.now - job.updated > REPL_TIMEOUT) {
                fail(job);
            } else if (world.now >= job.endsAt && job.source.answers() && job.target.answers()) {
                end(job, Transfers.State.SUCCEEDED);
                handOn(job.source, job.target, job.slots);
            }
        }
    }

    void cancelAll() {
        running().toList().forEach(this::fail);
    }

    /** The last step of any move. Servers other than the two hear of it in their own time. */
    void handOn(Valkey source, Valkey target, Slots slots) {
        if (!target.self.ownsSlots()) {
            world.clients.moveTo(target);
        }
        world.clients.moveKeys(source, target, world.clients.keysIn(slots, source.writes));
        world.bus.claim(target, slots, List.of(source));
        world.bus.broadcast(target);
    }

    boolean involve(int shard) {
        return running().anyMatch(job -> job.source.shard() == shard || job.target.shard() == shard);
    }

    /** Only the process that ran a job has a record of it. */
    List<Transfers.Job> seenBy(Valkey valkey) {
        return newestFirst.stream()
                .filter(job -> job.source == valkey || job.target == valkey)
                .map(job -> new Transfers.Job(
                        job.source == valkey, job.slots, job.state, Instant.ofEpochMilli(job.updated), ""))
                .toList();
    }

    private Stream<Job> running() {
        return newestFirst.stream().filter(job -> job.state == Transfers.State.RUNNING);
    }

    private static boolean isPrimary(Valkey valkey) {
        return valkey.pod.valkey == valkey && !valkey.self.replica;
    }

    private void fail(Job job) {
        end(job, Transfers.State.FAILED);
        job.onFailure.run();
    }

    private void end(Job job, Transfers.State state) {
        job.state = state;
        job.updated = world.now;
        world.event("valkey", "moving " + job.slots + " from " + job.source + " to " + job.target + " has " + state);
    }
}
