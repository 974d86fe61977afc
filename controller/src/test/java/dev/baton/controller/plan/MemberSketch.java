package dev.baton.controller.plan;

import dev.baton.controller.model.desired.Limits;
import dev.baton.controller.model.desired.Revision;
import dev.baton.controller.model.desired.ServerSettings;
import dev.baton.controller.model.desired.Settings;
import dev.baton.controller.model.member.Annotation;
import dev.baton.controller.model.member.AppliedSettings;
import dev.baton.controller.model.member.HandOverRecord;
import dev.baton.controller.model.member.Location;
import dev.baton.controller.model.member.Member;
import dev.baton.controller.model.member.MemberAddress;
import dev.baton.controller.model.member.MemberId;
import dev.baton.controller.model.member.MemberPod;
import dev.baton.controller.model.member.MemberRecord;
import dev.baton.controller.model.member.MemberVolume;
import dev.baton.controller.model.member.PendingStart;
import dev.baton.controller.model.member.Sizing;
import dev.baton.controller.model.member.SlotSizes;
import dev.baton.controller.model.member.StartSignal;
import dev.baton.controller.model.member.SyncBaseline;
import dev.baton.controller.model.server.ClusterNode;
import dev.baton.controller.model.server.HeldServer;
import dev.baton.controller.model.server.Replication;
import dev.baton.controller.model.server.Server;
import dev.baton.controller.model.server.Slots;
import dev.baton.controller.model.server.Transfers;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** One member of a {@link Sketch}. It starts out healthy, and each method changes one thing. */
final class MemberSketch {
    final MemberId id;
    String nodeId;
    Slots slots = Slots.NONE;
    Optional<String> follows = Optional.empty();

    /** Whether the other servers have learnt whose replica it is. */
    boolean roleKnown = true;

    Revision revision = Sketch.OLD;
    MemberPod.Stage stage = MemberPod.Stage.RUNNING;
    Optional<Server> absence = Optional.empty();
    Optional<String> trouble = Optional.empty();
    Optional<PendingStart> pendingStart = Optional.empty();
    Optional<HandOverRecord> handOver = Optional.empty();
    Replication.Link link = Replication.Link.UP;
    boolean temporary;
    Duration unreadyFor = Duration.ofMinutes(1);
    Duration retiredFor = Duration.ofMinutes(1);
    String history = "history";
    long keys = 100;
    long currentEpoch = 1000;
    /** Null for as many as it has keys. */
    Long offset;

    long seenAsPrimaryAtEpoch;
    boolean hasPod = true;
    boolean hasService = true;
    boolean routed = true;
    long unreturnedBytes;
    boolean listed = true;
    boolean acceptsReplicas = true;
    boolean terminating;
    boolean dismissed;
    Optional<StartSignal> startSignal = Optional.empty();
    Optional<MemberPod.Exit> lastExit = Optional.empty();
    boolean nodeLeaving;
    boolean nodeLost;
    boolean retired;
    /** It is retired, and its volume not yet. */
    boolean keepsVolume;

    boolean startedEmpty;
    boolean justStarted;
    boolean stillHeard;
    boolean linkedSinceStart = true;
    boolean failing;
    boolean sidecarUnready;
    boolean cutOffTheBus;
    boolean unmet;
    boolean knowsTheOthersAnyway;
    boolean takesRequests = true;
    Optional<Instant> listedAt = Optional.of(Instant.EPOCH);
    boolean volumeOwned;
    String node = "";
    String zone = "";
    String scripts = "";
    String aclVersion = Sketch.ACL;
    /** Null for those that its revision's file has with no spec.config. */
    AppliedSettings settings;

    Replication.Gap gap = Replication.Gap.NONE;
    Server.Disk disk = Server.Disk.FINE;
    Limits limits;
    Sizing sizing = new Sizing.InForce();
    Server.Backlog backlog = Server.Backlog.UNKNOWN;
    int startedBy;

    /** Further annotations of its pod. */
    final List<Annotation.Change> notes = new ArrayList<>();

    boolean appendOnly;
    boolean exitsAtStart;
    boolean canStopThreads = true;
    List<String> lacks = List.of();
    Optional<String> knownAs = Optional.empty();
    Optional<SlotSizes> slotSizes = Optional.empty();
    Optional<String> volumeSetAside = Optional.empty();
    Optional<String> podSetsAside = Optional.empty();
    Optional<SyncBaseline> syncBaseline = Optional.empty();
    Transfers transfers = Transfers.NONE;
    int majorVersion = 9;
    long usedBytes = 100 << 20;
    long maxBytes;
    long fullSyncs;
    long requestedBytes = 1 << 30;

    MemberSketch(MemberId id) {
        this.id = id;
        this.nodeId = "node-" + id.shard() + "-" + id.index();
    }

    void follow(MemberSketch primary) {
        slots = Slots.NONE;
        follows = Optional.of(primary.nodeId);
    }

    void blank() {
        slots = Slots.NONE;
        follows = Optional.empty();
        keys = 0;
        startedEmpty = true;
    }

    void silent(Server.Silence kind) {
        absence = Optional.of(new Server.Silent(kind, "it does not answer"));
    }

    /** Its server has been killed, and its start script holds the next one back. */
    void crashed() {
        unreadyFor = Duration.ZERO;
        silent(Server.Silence.NOT_LISTENING);
        lastExit = Optional.of(new MemberPod.Exit(Sketch.NOW, "was killed"));
    }

    /** Its start script has been asked for a report, and has given it. */
    void held(HeldServer.Extent extent, long offset) {
        startSignal = Optional.of(StartSignal.REPORT);
        absence = Optional.of(new Server.Silent(new HeldServer("token", extent, history, offset, node())));
    }

    void starting() {
        absence = Optional.of(new Server.Down());
        stage = MemberPod.Stage.WAITING;
    }

    void stuck(String why) {
        starting();
        trouble = Optional.of(why);
    }

    void podGone() {
        starting();
        hasPod = false;
    }

    /** It was removed this long ago, and has no pod any more. */
    void removed(Duration ago) {
        podGone();
        unmet = true;
        retired = true;
        retiredFor = ago;
    }

    void restartedOnto(Revision target) {
        starting();
        revision = target;
        pendingStart = Optional.of(new PendingStart(target.id(), Optional.of("former-uid")));
    }

    /** It has been the source of this many migrations, the last of them this long ago. */
    void migrated(Transfers.State state, int times, Duration ago) {
        var job = new Transfers.Job(true, Slots.range(0, 0), state, Sketch.NOW.minus(ago), "");
        transfers = new Transfers(Collections.nCopies(times, job), Map.of(), Set.of());
    }

    private AppliedSettings noted() {
        return settings != null ? settings : AppliedSettings.inFile(ServerSettings.of(revision, Settings.NONE));
    }

    /** Its server has been given what follows from these settings of the spec. */
    void given(Settings given) {
        settings = noted().taken("run-" + id, ServerSettings.of(revision, given));
    }

    void crashesAtStart() {
        stuck("its server exits with code 1");
        exitsAtStart = true;
    }

    ClusterNode node() {
        return new ClusterNode(
                nodeId,
                knownAs.orElse(address()),
                follows.isPresent() ? ClusterNode.Role.REPLICA : ClusterNode.Role.PRIMARY,
                follows,
                id.shard() + 1,
                slots,
                (absence.isEmpty() && !cutOffTheBus) || stillHeard
                        ? ClusterNode.Contact.CONNECTED
                        : failing ? ClusterNode.Contact.FAILING : ClusterNode.Contact.DISCONNECTED);
    }

    ClusterNode asOthersSeeIt() {
        ClusterNode node = node();
        if (seenAsPrimaryAtEpoch > 0) {
            return new ClusterNode(
                    nodeId,
                    podIp(),
                    ClusterNode.Role.PRIMARY,
                    Optional.empty(),
                    seenAsPrimaryAtEpoch,
                    Slots.NONE,
                    node.contact());
        }
        return roleKnown
                ? node
                : new ClusterNode(nodeId, podIp(), node.role(), Optional.empty(), 0, Slots.NONE, node.contact());
    }

    Member build(Map<String, ClusterNode> peers, boolean persistent) {
        Instant longAgo = Sketch.NOW.minusSeconds(60);
        boolean ready = !sidecarUnready
                && absence.isEmpty()
                && (!slots.isEmpty() || (follows.isPresent() && link == Replication.Link.UP));
        MemberPod pod = new MemberPod(
                "uid-" + id,
                revision.id(),
                address(),
                Optional.of(podIp()),
                stage,
                stage == MemberPod.Stage.RUNNING && !justStarted ? longAgo : Sketch.NOW,
                ready ? Optional.empty() : Optional.of(Sketch.NOW.minus(unreadyFor)),
                terminating ? Optional.of(Sketch.NOW.plusSeconds(60)) : Optional.empty(),
                trouble,
                exitsAtStart,
                lastExit,
                limits != null ? limits : revision.serverLimits(),
                sizing,
                new Location(node, zone, nodeLeaving, nodeLost),
                ready ? Optional.of(longAgo) : Optional.empty(),
                routed,
                Map.of(),
                Optional.empty());
        return new Member(
                id,
                Optional.of(new MemberAddress(address(), listed)).filter(any -> hasService),
                persistent
                        ? Optional.of(new MemberVolume(true, volumeOwned, false, requestedBytes, 1 << 30))
                        : Optional.empty(),
                hasPod ? Optional.of(pod) : Optional.empty(),
                absence.orElseGet(() -> new Server.Up(
                        node(),
                        unmet && !knowsTheOthersAnyway ? Map.of(nodeId, node()) : peers,
                        new Replication(
                                history,
                                offset != null ? offset : keys,
                                follows.isPresent() ? link : Replication.Link.NONE,
                                follows.isPresent() && linkedSinceStart,
                                gap),
                        new Server.Vitals(
                                "run-" + id, currentEpoch, keys, 0, startedEmpty, takesRequests, false, dismissed),
                        new Server.Access(
                                aclVersion, scripts, startedBy, acceptsReplicas, canStopThreads, lacks, List.of()),
                        new Server.Usage(
                                majorVersion,
                                usedBytes,
                                usedBytes,
                                usedBytes + unreturnedBytes,
                                maxBytes,
                                appendOnly,
                                fullSyncs,
                                0,
                                disk,
                                backlog),
                        transfers)),
                record(persistent));
    }

    private MemberRecord record(boolean persistent) {
        Optional<Instant> now = Optional.of(Sketch.NOW).filter(any -> retired);
        return Stream.concat(
                        notes.stream(),
                        Stream.of(
                                Annotation.ACL_VERSION.to(Sketch.ACL),
                                Annotation.SETTINGS.to(noted()),
                                new Annotation.Change(Annotation.HAND_OVER, handOver),
                                new Annotation.Change(Annotation.START_SIGNAL, startSignal),
                                new Annotation.Change(Annotation.LISTED_AT, listedAt),
                                new Annotation.Change(Annotation.SYNC_BASELINE, syncBaseline),
                                new Annotation.Change(Annotation.SLOT_SIZES, slotSizes),
                                new Annotation.Change(Annotation.SETS_ASIDE, podSetsAside),
                                new Annotation.Change(Annotation.PENDING_START, pendingStart),
                                new Annotation.Change(
                                        Annotation.TEMPORARY, Optional.of("yes").filter(any -> temporary)),
                                new Annotation.Change(Annotation.RETIRED, now.map(it -> it.minus(retiredFor))),
                                new Annotation.Change(
                                        Annotation.VOLUME_RETIRED,
                                        now.filter(any -> !keepsVolume).map(it -> it.minusSeconds(30))),
                                new Annotation.Change(Annotation.SET_ASIDE, volumeSetAside)))
                .filter(change -> switch (change.annotation().on()) {
                    case POD -> hasPod;
                    case VOLUME -> persistent;
                    default -> true;
                })
                .reduce(MemberRecord.EMPTY, MemberRecord::with, (one, other) -> other);
    }

    private String address() {
        return "10.96." + id.shard() + "." + id.index();
    }

    private String podIp() {
        return "10.0." + id.shard() + "." + id.index();
    }
}
