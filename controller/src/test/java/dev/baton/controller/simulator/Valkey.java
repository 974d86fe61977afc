package dev.baton.controller.simulator;

import dev.baton.controller.model.desired.Revision;
import dev.baton.controller.model.desired.ServerSettings;
import dev.baton.controller.model.server.HeldServer;
import dev.baton.controller.model.server.Replication;
import dev.baton.controller.model.server.Slots;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** One run of a server's container: first its start script, then the server. */
final class Valkey {
    static final long BYTES_PER_KEY = 64 << 10;

    final Pod pod;
    final NodesConf conf;
    final NodeEntry self;
    final String runId;
    final long startedAt;
    final int start;

    /** What it started with, which its pod may since have moved on from. */
    final Revision revision;

    /** It has been told to save and stop, in a pod that stays. */
    boolean stopsInPlace;

    boolean listening;
    boolean dismissed;
    long listeningSince;
    boolean frozen;
    /** While it loads its files, when it will have done. */
    long loadsUntil;
    /** While it saves before it exits, when it will have done. It answers nobody meanwhile. */
    long savesUntil;
    /** Its append-only file is written, and is what the next start would load. */
    boolean appends;

    Writes writes = Writes.NONE;
    String history;
    String formerHistory = "";
    boolean startedEmpty = true;
    boolean acceptsReplicas;
    Acl acl;
    /** The live settings that are not at Valkey's default. */
    final Map<String, String> settings;

    Replication.Link link = Replication.Link.NONE;

    @Nullable
    String primaryHost;

    @Nullable
    Valkey source;

    boolean linkedSinceStart;
    long linkedAt;
    long fedAt;
    long syncEndsAt;
    long slowUntil;

    /** Forgotten ids, and until when gossip about them is ignored. */
    final Map<String, Long> banned = new HashMap<>();

    long pausedUntil;

    /** Until it has one, its first full sync gives it a new history. */
    boolean hasBacklog;

    long redirects;
    long calledUntil;

    /** Its start script holds it back, and answers in its place. */
    boolean reports;

    long unlinkedAt;
    long linkBrokenUntil;

    // In mode Replication
    HeldServer files;
    int promotedAt;
    boolean hasClients;
    boolean fenced;
    /** Another has been appointed while this one was paused or fenced. */
    boolean deposed;

    Valkey(Pod pod, NodesConf conf, String runId, long now) {
        this.pod = pod;
        this.conf = conf;
        this.self = conf.self;
        this.runId = runId;
        this.history = runId;
        this.startedAt = now;
        this.start = pod.startFile;
        this.revision = pod.shown;
        this.acl = pod.aclFile;
        this.settings =
                new TreeMap<>(ServerSettings.of(pod.revision, pod.settingsFile).values());
    }

    int shard() {
        return pod.id.shard();
    }

    /** Whether anything outside its machine gets an answer from it. */
    boolean answers() {
        return listening && !frozen && pod.valkey == this && pod.machine.isReachable();
    }

    HeldServer report(long now) {
        Directory.Dump dump = pod.directory.dump;
        return dump == null
                ? new HeldServer(runId, HeldServer.Extent.NONE, "", 0, self.asSeenAt(now))
                : new HeldServer(runId, dump.extent(), dump.history(), dump.reportedOffset(), self.asSeenAt(now));
    }

    /** It loads its own files, or is at the end of a full sync. */
    boolean isLoading(long now) {
        return listening ? link == Replication.Link.SYNCING && now > syncEndsAt - 500 : loadsUntil > 0;
    }

    boolean isAppendOnly() {
        return "yes".equals(settings.get("appendonly"));
    }

    long usedBytes() {
        return writes.count() * BYTES_PER_KEY;
    }

    long maxBytes() {
        return Long.parseLong(settings.getOrDefault("maxmemory", "0"));
    }

    /** Whether it has no room for this many more keys. It then refuses writes. */
    boolean lacksRoomFor(int keys) {
        return maxBytes() > 0 && usedBytes() + keys * BYTES_PER_KEY > maxBytes();
    }

    /** Whether it has heard from its primary on the bus well after their link broke. */
    boolean hasFallenBehind() {
        return hasLiveCopy()
                && link != Replication.Link.UP
                && conf.primary() != null
                && conf.primary().heardAt > unlinkedAt + 2000;
    }

    boolean hasLiveCopy() {
        return self.replica && linkedSinceStart;
    }

    boolean passesReadinessProbe() {
        return listening
                && !frozen
                && (RunningScripts.isReady(RunningScripts.roleOf(this)) || (files != null && !self.replica));
    }

    boolean takesRequests(long now) {
        if (files != null) {
            return true;
        }
        List<NodeEntry> owners = conf.owners();
        long inTouch = owners.stream()
                .filter(owner -> owner == self || !owner.isFailing(now))
                .count();
        return inTouch > owners.size() / 2 && (self.replica || now - listeningSince >= 2000);
    }

    void save(boolean last) {
        HeldServer.Extent extent = last && !(files != null && self.replica)
                ? HeldServer.Extent.COMPLETE
                : appends && !keepsAStaleFile() ? HeldServer.Extent.APPENDED : HeldServer.Extent.PARTIAL;
        pod.directory.dump = new Directory.Dump(writes, appends ? "" : history, extent);
    }

    void follow(NodeEntry primary) {
        if (!primary.family.equals(self.family)) {
            linkedSinceStart = false;
        }
        self.replica = true;
        self.follows = primary.id;
        self.family = primary.family;
        self.slots = Slots.NONE;
        primaryHost = primary.podIp;
        source = null;
        link = Replication.Link.DOWN;
        pausedUntil = 0;
    }

    @Override
    public String toString() {
        return pod.id + "/" + self.id;
    }

    /** Whether it has loaded an append-only file that is marked as old, and has had nothing newer since. */
    boolean keepsAStaleFile() {
        Directory.Dump dump = pod.directory.dump;
        return self.replica
                && !linkedSinceStart
                && dump != null
                && dump.isAppendOnly()
                && dump.extent() == HeldServer.Extent.PARTIAL;
    }
}
