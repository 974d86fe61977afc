package dev.baton.controller.simulator;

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
    final Pod pod;
    final NodesConf conf;
    final NodeEntry self;
    final String runId;
    final long startedAt;

    boolean listening;
    boolean dismissed;
    long listeningSince;
    boolean frozen;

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
    long redirects;
    long calledUntil;

    /** Its start script holds it back, and answers in its place. */
    boolean reports;

    long unlinkedAt;
    long linkBrokenUntil;

    Valkey(Pod pod, NodesConf conf, String runId, long now) {
        this.pod = pod;
        this.conf = conf;
        this.self = conf.self;
        this.runId = runId;
        this.history = runId;
        this.startedAt = now;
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
        return new HeldServer(
                runId,
                dump == null
                        ? HeldServer.Extent.NONE
                        : dump.complete() ? HeldServer.Extent.COMPLETE : HeldServer.Extent.PARTIAL,
                dump == null ? 0 : dump.writes().offset(),
                self.asSeenAt(now));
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
        return listening && !frozen && (self.ownsSlots() || link == Replication.Link.UP);
    }

    boolean takesRequests(long now) {
        List<NodeEntry> owners = conf.owners();
        long inTouch = owners.stream()
                .filter(owner -> owner == self || !owner.isFailing(now))
                .count();
        return inTouch > owners.size() / 2 && (self.replica || now - listeningSince >= 2000);
    }

    void save(boolean last) {
        pod.directory.dump = new Directory.Dump(writes, history, last);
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
}
