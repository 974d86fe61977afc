package dev.baton.controller.transfer;

import static java.util.stream.Collectors.joining;

import dev.baton.acl.Command;
import dev.baton.controller.model.Timings;
import dev.baton.controller.model.backup.Order;
import dev.baton.controller.model.server.Slots;
import dev.baton.controller.observe.InfoReply;
import dev.baton.controller.valkey.BackupLine;
import dev.baton.controller.valkey.Request;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;

/**
 * Makes one server of each shard begin a snapshot, so that all show the same instant.
 *
 * <ol>
 *   <li>Wait until every source is close behind its primary, and has no child of its own.
 *   <li>Pause writes on every primary, for a time that the servers themselves bound.
 *   <li>As each source reaches its primary's offset, ask it for a snapshot. It says at which offset it forks.
 *   <li>Let writes go on.
 * </ol>
 *
 * <p>The snapshots count only if all had begun before the first pause could have run out.
 */
final class OneInstant implements AutoCloseable {
    private static final Request INFO =
            Request.of(Command.INFO, "server", "clients", "persistence", "replication", "keyspace", "cluster");

    private static final Request PAUSE =
            Request.of(Command.CLIENT_PAUSE, String.valueOf(Timings.BACKUP_PAUSE.toMillis()), "WRITE");

    /** A snapshot that has begun, and is to be read from the line. */
    record Snapshot(BackupLine line, long offset, Slots slots, long keys, String version) {}

    /** The snapshots, in the order of the shards. */
    record Taken(Instant time, Duration paused, List<Snapshot> snapshots) {}

    /** This attempt has failed, and another may not. */
    static final class Missed extends IOException {
        Missed(String why) {
            super(why);
        }
    }

    private record Lines(BackupLine primary, BackupLine copy, boolean clustered) {}

    private final List<BackupLine> opened = new java.util.concurrent.CopyOnWriteArrayList<>();

    Taken take(List<Order.Source> sources, BackupLine.Login login) throws IOException {
        List<Lines> shards = new ArrayList<>();
        for (Order.Source source : sources) {
            BackupLine primary = open(source.primary(), login);
            shards.add(new Lines(
                    primary,
                    open(source.copy(), login),
                    InfoReply.parse(primary.ask(INFO)).is("cluster_enabled", "1")));
        }
        // A rehearsal. The JVM runs code for the first time far more slowly, and writes must not wait for that.
        survey(shards, System.nanoTime() + Timings.SOURCES_GET_READY.toNanos());
        awaitReadiness(shards);
        long began = System.nanoTime();
        try {
            List<Snapshot> snapshots = forkWhilePaused(shards, began + Timings.BACKUP_PAUSE.toNanos());
            return new Taken(
                    Instant.now(),
                    toPause(shards).isEmpty() ? Duration.ZERO : Duration.ofNanos(System.nanoTime() - began),
                    snapshots);
        } finally {
            for (Lines shard : toPause(shards)) {
                unpause(shard);
            }
        }
    }

    private BackupLine open(Order.Peer peer, BackupLine.Login login) throws IOException {
        BackupLine line = BackupLine.open(peer, login);
        opened.add(line);
        return line;
    }

    // All in one round, since a source that was ready earlier may have begun to save.
    private static void awaitReadiness(List<Lines> shards) throws IOException {
        for (Lines shard : shards) {
            // Without a version it would be sent the oldest format, which cannot hold everything.
            String version = InfoReply.parse(shard.copy().ask(INFO))
                    .text("valkey_version")
                    .split("-", 2)[0];
            shard.copy().ask(Request.of(Command.REPLCONF, "capa", "eof", "rdb-only", "1", "version", version));
        }
        Instant deadline = Instant.now().plus(Timings.SOURCES_GET_READY);
        for (Optional<String> obstacle = obstacle(shards); obstacle.isPresent(); obstacle = obstacle(shards)) {
            if (Instant.now().isAfter(deadline)) {
                throw new IOException(obstacle.get());
            }
        }
    }

    private static Optional<String> obstacle(List<Lines> shards) throws IOException {
        List<InfoReply> primaries = new ArrayList<>();
        for (Lines shard : shards) {
            primaries.add(InfoReply.parse(shard.primary().ask(INFO)));
        }
        LockSupport.parkNanos(Timings.SOURCE_LAG.toNanos());
        Optional<String> found = Optional.empty();
        for (int i = 0; i < shards.size() && found.isEmpty(); i++) {
            found = obstacle(
                    shards.get(i),
                    primaries.get(i),
                    InfoReply.parse(shards.get(i).copy().ask(INFO)));
        }
        return found;
    }

    private static Optional<String> obstacle(Lines shard, InfoReply primary, InfoReply copy) throws IOException {
        checkRoles(shard, primary, copy);
        // Ending this pause would end that one too.
        if (!List.of("", "none").contains(primary.text("paused_actions"))) {
            return Optional.of("someone else has paused " + shard.primary());
        }
        if (copy.is("rdb_bgsave_in_progress", "1") || copy.is("aof_rewrite_in_progress", "1")) {
            return Optional.of(shard.copy() + " keeps saving, and cannot fork twice");
        }
        return offset(copy) < offset(primary)
                ? Optional.of(shard.copy() + " does not catch up with its primary")
                : Optional.empty();
    }

    private static void checkRoles(Lines shard, InfoReply primary, InfoReply copy) throws IOException {
        if (!primary.isPrimary()) {
            throw new IOException(shard.primary() + " has stopped being a primary");
        }
        if (!copy.is("master_replid", primary.text("master_replid"))
                || copy.is("master_link_status", "down")
                || (!copy.isPrimary() && copy.hasFailedToApply())) {
            throw new IOException(shard.copy() + " no longer has all that its primary has");
        }
    }

    // In mode Replication the one fork is one instant by itself, and ending a pause could end a hand-over's.
    private static List<Lines> toPause(List<Lines> shards) {
        return shards.stream().filter(Lines::clustered).toList();
    }

    private static List<Snapshot> forkWhilePaused(List<Lines> shards, long end) throws IOException {
        for (Lines shard : toPause(shards)) {
            shard.primary().send(PAUSE);
        }
        for (Lines shard : toPause(shards)) {
            shard.primary().read();
        }
        List<Snapshot> snapshots = survey(shards, end);
        for (Lines shard : shards) {
            shard.copy().send(Request.of(Command.PSYNC, "?", "-1"));
        }
        for (Snapshot snapshot : snapshots) {
            String[] reply = snapshot.line().read().split(" ", -1);
            if (Long.parseLong(reply[2]) < snapshot.offset()
                    || (System.nanoTime() - end > 0 && !toPause(shards).isEmpty())) {
                throw new Missed(snapshot.line() + " did not begin its snapshot while writes were paused");
            }
        }
        return snapshots;
    }

    /** Reads each primary, and returns once its source has all that it had. */
    private static List<Snapshot> survey(List<Lines> shards, long end) throws IOException {
        for (Lines shard : shards) {
            shard.primary().send(INFO);
            if (shard.clustered()) {
                shard.primary().send(Request.of(Command.CLUSTER_NODES));
            }
        }
        List<Snapshot> snapshots = new ArrayList<>();
        for (Lines shard : shards) {
            InfoReply primary = InfoReply.parse(shard.primary().read());
            snapshots.add(new Snapshot(
                    shard.copy(),
                    offset(primary),
                    shard.clustered() ? ownSlots(shard.primary()) : Slots.ALL,
                    primary.keys(),
                    awaitOffset(shard, primary, end).text("valkey_version")));
        }
        checkCoverage(snapshots);
        return snapshots;
    }

    private static InfoReply awaitOffset(Lines shard, InfoReply primary, long end) throws IOException {
        while (System.nanoTime() - end < 0) {
            InfoReply copy = InfoReply.parse(shard.copy().ask(INFO));
            checkRoles(shard, primary, copy);
            if (offset(copy) >= offset(primary)) {
                return copy;
            }
        }
        throw new Missed(shard.copy() + " did not catch up in time");
    }

    private static long offset(InfoReply server) {
        return server.number(server.isPrimary() ? "master_repl_offset" : "slave_repl_offset");
    }

    private static Slots ownSlots(BackupLine primary) throws IOException {
        String nodes = primary.read();
        String own = nodes.lines()
                .filter(line -> line.contains(" myself,"))
                .findFirst()
                .orElseThrow();
        if (own.contains(" [")) {
            throw new IOException("a slot has begun to move");
        }
        return Slots.parse(Stream.of(own.split(" ")).skip(8).collect(joining(",")));
    }

    private static void checkCoverage(List<Snapshot> snapshots) throws IOException {
        if (snapshots.stream().mapToInt(it -> it.slots().size()).sum() != Slots.COUNT
                || !Slots.union(snapshots.stream().map(Snapshot::slots)).equals(Slots.ALL)) {
            throw new IOException("slots have changed hands since the backup was planned");
        }
    }

    private static void unpause(Lines shard) {
        try {
            shard.primary().send(Request.of(Command.CLIENT_UNPAUSE));
        } catch (IOException e) {
            // The pause ends by itself.
        }
    }

    /** Each source then ends its child. */
    @Override
    public void close() {
        opened.forEach(BackupLine::close);
    }
}
