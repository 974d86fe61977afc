package dev.baton.controller.plan;

import static java.util.stream.Collectors.toMap;

import dev.baton.api.Persistence;
import dev.baton.api.Rollout;
import dev.baton.api.Scheduling;
import dev.baton.api.ValkeyClusterStatus;
import dev.baton.controller.model.ClusterId;
import dev.baton.controller.model.Safekeeping;
import dev.baton.controller.model.Snapshot;
import dev.baton.controller.model.desired.Desired;
import dev.baton.controller.model.desired.PodOptions;
import dev.baton.controller.model.desired.Requests;
import dev.baton.controller.model.desired.Revision;
import dev.baton.controller.model.desired.Revisions;
import dev.baton.controller.model.desired.ScriptDelivery;
import dev.baton.controller.model.desired.Security;
import dev.baton.controller.model.desired.Settings;
import dev.baton.controller.model.desired.Trial;
import dev.baton.controller.model.member.Annotation;
import dev.baton.controller.model.member.HandOverRecord;
import dev.baton.controller.model.member.Member;
import dev.baton.controller.model.member.MemberId;
import dev.baton.controller.model.member.ServerStart;
import dev.baton.controller.model.network.Network;
import dev.baton.controller.model.server.ClusterNode;
import dev.baton.controller.model.server.Server;
import dev.baton.controller.model.server.Slots;
import dev.baton.controller.model.topology.Ownership;
import dev.baton.controller.model.topology.Shard;
import dev.baton.controller.plan.action.Action;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.stream.Stream;

/**
 * Builds a snapshot. It starts as three healthy shards on {@link #OLD}, each with primary 0 and replica 1, whose servers
 * all know the truth about each other.
 */
final class Sketch {
    static final Instant NOW = Instant.parse("2026-01-01T00:00:00Z");
    static final String ACL = "acl";
    static final Revision OLD = revision("valkey:9.0.3", Map.of());
    static final Revision NEW = revision("valkey:9.1.0", Map.of());
    static final Revision BROKEN = revision("valkey:typo", Map.of());
    static final Revision LARGER = revision("valkey:9.0.3", Map.of("memory", "8Gi"));

    static final Revision SMALLER = revision("valkey:9.0.3", Map.of("memory", "128Mi"));
    static final Revision EIGHT = revision("registry:5000/valkey:8.1-alpine", Map.of());
    static final Settings SETTINGS = new Settings(Map.of("maxmemory", "1gb"));

    private static final ClusterId CLUSTER = new ClusterId("ns", "c", "uid");

    private final Map<MemberId, MemberSketch> members = new TreeMap<>();
    private final Map<String, ClusterNode> formerNodes = new HashMap<>();
    final Map<Integer, Shard.LastSeen> lastSeen = new HashMap<>();
    final List<ValkeyClusterStatus.DataLoss> losses = new ArrayList<>();
    final Set<String> approvals = new HashSet<>();
    final Set<String> failovers = new HashSet<>();
    Revision target = OLD;
    Revision proven = OLD;
    boolean hasProof = true;
    int shards;
    int replicas;
    boolean paused;
    int canarySeconds;
    List<Rollout.Window> windows = List.of();
    List<Rollout.Check> skipChecks = List.of();
    ScriptDelivery scripts = ScriptDelivery.SETTLED;
    Safekeeping safekeeping = Safekeeping.NONE;
    Snapshot.Turn turn = Snapshot.Turn.GRANTED;
    String volumeSize = "1Gi";
    Map<String, String> labels = Map.of();
    Settings settings = Settings.NONE;
    /** What a server of the target revision has accepted. */
    Settings accepted = Settings.NONE;

    /** What the proven revision has stored, if it is not the target. */
    private Settings formerlyAccepted = Settings.NONE;

    Optional<Trial> trial = Optional.empty();
    Security security = Security.SETTLED;
    Network network = Network.SETTLED;
    int maxConcurrentShards = 8;
    Rollout.Strategy strategy = Rollout.Strategy.IN_PLACE;
    boolean persistent;
    /** The members have volumes, and the spec no longer does. */
    boolean persistenceRemoved;

    Persistence.ReclaimPolicy reclaimPolicy = Persistence.ReclaimPolicy.RETAIN;

    Sketch() {
        this(3, 1);
    }

    Sketch(int shards, int replicas) {
        this.shards = shards;
        this.replicas = replicas;
        for (int shard = 0; shard < shards; shard++) {
            member(shard, 0).slots = Slots.evenShare(shard, shards);
            for (int index = 1; index <= replicas; index++) {
                member(shard, index).follow(member(shard, 0));
            }
        }
    }

    /** The spec asks for a fourth shard, whose members are ready to take slots. */
    void scaledOut() {
        shards = 4;
        member(3, 0).blank();
        member(3, 1).follow(member(3, 0));
        member(3, 1).keys = 0;
    }

    /** A member's pod has come back blank, and the others still list the node that it was. */
    void replaced(MemberSketch member) {
        member.absence = Optional.of(new Server.Down());
        formerNodes.put(member.nodeId, member.node());
        member.absence = Optional.empty();
        member.nodeId += "-again";
        member.blank();
    }

    void withoutReplicas() {
        replicas = 0;
        members.keySet().removeIf(id -> id.index() > 0);
    }

    void withoutMembers() {
        members.clear();
    }

    void rotating() {
        security = new Security(List.of(), List.of(), true);
    }

    /** Shard 0 has a retired member, whose pod is gone and whose volume is to be deleted. */
    void leftAVolume() {
        persistent = true;
        reclaimPolicy = Persistence.ReclaimPolicy.DELETE;
        member(0, 2).retired = true;
        member(0, 2).podGone();
        members.values().forEach(member -> member.volumeOwned = true);
    }

    List<Member> members() {
        Map<String, ClusterNode> truth = new HashMap<>(formerNodes);
        members.values().stream()
                .filter(member -> !member.unmet)
                .forEach(member -> truth.put(member.nodeId, member.asOthersSeeIt()));
        return members.values().stream()
                .map(member -> member.build(truth, persistent || persistenceRemoved))
                .toList();
    }

    /** The member at that place, which is added if there is none. */
    MemberSketch member(int shard, int index) {
        return members.computeIfAbsent(CLUSTER.member(shard, index), MemberSketch::new);
    }

    /** Every pod can change in place, and the spec asks for this. */
    void inPlaceTo(Revision next) {
        target = next;
        forEachMember(member -> member.notes.add(Annotation.START.to(new ServerStart(0, member.revision.image()))));
    }

    /** The canary has served, and these shards' replicas have moved. */
    void rolledReplicasOf(int... shards) {
        target = NEW;
        proven = NEW;
        Arrays.stream(shards).forEach(shard -> member(shard, 1).revision = NEW);
    }

    /** Only shard 0's primary is left to roll. */
    void lastPrimaryToRoll() {
        rolledReplicasOf(0, 1, 2);
        member(1, 0).revision = NEW;
        member(2, 0).revision = NEW;
    }

    /** Shard 0 has just handed over, and its former primary last redirected a client this long ago. */
    void handedOver(Duration quiet) {
        lastPrimaryToRoll();
        member(0, 1).slots = member(0, 0).slots;
        member(0, 1).follows = Optional.empty();
        member(0, 0).follow(member(0, 1));
        member(0, 0).handOver = Optional.of(
                new HandOverRecord(1, NOW.minusSeconds(10), 1, Optional.empty(), Optional.empty())
                        .withRedirects(0, NOW.minus(quiet)));
    }

    /** A shard with no replica has surged: its first member now follows the temporary one. */
    void surged() {
        shards = 1;
        replicas = 0;
        members.clear();
        target = NEW;
        proven = NEW;
        member(0, 1).temporary = true;
        member(0, 1).revision = NEW;
        member(0, 1).slots = Slots.ALL;
        member(0, 0).follow(member(0, 1));
    }

    /** As {@link #surged}, and the first member cannot start on the new revision. */
    void surgedAndStuckFor(Duration time) {
        surged();
        member(0, 0).restartedOnto(NEW);
        member(0, 0).stuck("no node fits");
        member(0, 0).unreadyFor = time;
    }

    Snapshot build() {
        return build(Ownership.shards(shards, members(), lastSeen));
    }

    Snapshot build(List<Shard> observed) {
        Map<String, Revision> stored = Stream.concat(
                        Stream.of(target, proven, persistenceRemoved ? target.withVolume() : target),
                        members.values().stream().map(member -> member.revision))
                .distinct()
                .collect(toMap(Revision::id, revision -> revision));
        Optional<Persistence> persistence =
                persistent ? Optional.of(new Persistence(volumeSize, null, reclaimPolicy)) : Optional.empty();
        return new Snapshot(
                NOW,
                CLUSTER,
                new Desired(
                        shards,
                        replicas,
                        target,
                        persistence,
                        new Rollout(
                                strategy, maxConcurrentShards, 35, paused, canarySeconds, windows, 1800, skipChecks),
                        settings,
                        labels),
                Optional.empty(),
                new Revisions(
                        target.id(),
                        stored,
                        hasProof ? Map.of(proven.id(), 1L) : Map.of(),
                        target.equals(proven)
                                ? Map.of(target.id(), accepted)
                                : Map.of(target.id(), accepted, proven.id(), formerlyAccepted),
                        trial),
                ACL,
                List.of(),
                observed,
                losses,
                new Requests(approvals, failovers),
                security,
                network,
                scripts,
                safekeeping,
                turn);
    }

    void forEachMember(Consumer<MemberSketch> change) {
        members.values().forEach(change);
    }

    static Snapshot of(Consumer<Sketch> changes) {
        Sketch sketch = new Sketch();
        changes.accept(sketch);
        return sketch.build();
    }

    /** The plan's actions in short, such as {@code Restart 0-1}. No sketch has its roles' labels, so those are left out. */
    static List<String> actions(Plan plan) {
        return plan.actions().stream()
                .map(Sketch::inShort)
                .filter(action -> !action.startsWith("Set role"))
                .distinct()
                .toList();
    }

    static List<String> actionsFor(Consumer<Sketch> changes) {
        return actions(new Planner().plan(of(changes)));
    }

    private static String inShort(Action action) {
        if (action instanceof Action.Annotate(Member member, Annotation.Change change, String words)) {
            return (change.value().isPresent() ? "Set " : "Clear ")
                    + change.annotation().name()
                    + place(member.id());
        }
        String subject = switch (action) {
            case Action.Forget forget -> " " + forget.node().id();
            case Action.Migrate migrate
            when migrate.member().has(Annotation.SLOT_SIZES) ->
                place(migrate.member().id()) + " to" + place(migrate.target().id());
            case Action.Release release ->
                place(release.member().id()) + (release.signal().successor().isPresent() ? " as a replica" : "");
            case Action.Promote promote -> place(promote.member().id()) + " " + promote.mode();
            case Action.EndChange end ->
                place(end.member().id()) + (end.failure().isPresent() ? " fails" : "");
            case Action.Resize resize ->
                place(resize.member().id()) + (resize.resize().asked() ? " asks" : "");
            case Action.OnMember onMember -> place(onMember.member().id());
            case Action.AddMember add -> place(add.id());
            default -> "";
        };
        return action.getClass().getSimpleName() + subject;
    }

    private static String place(MemberId id) {
        return " " + id.shard() + "-" + id.index();
    }

    static Revision pinnedTo(String... zones) {
        Scheduling.Zone zone = new Scheduling.Zone(Scheduling.Spread.DEFAULT, new Scheduling.Pinning(List.of(zones)));
        return revision(
                OLD.image(), Map.of(), new Scheduling(null, null, null, null, null, Scheduling.DEFAULT.node(), zone));
    }

    /** The spec's settings were given to the first replica, in this run of its server, this long ago. */
    void tried(String runId, Duration ago) {
        trial = Optional.of(new Trial(settings.id(), "c-valkey-0-1", runId, NOW.minus(ago), 1, Optional.empty()));
    }

    void rejected(Duration ago) {
        tried("run-c-valkey-0-1", ago);
        trial = trial.map(it -> it.rejectedWith("ERR"));
    }

    static Revision withImage(String image) {
        return revision(image, Map.of());
    }

    /** Every member runs this revision, which is the proven target. */
    void allOn(Revision revision) {
        target = revision;
        proven = revision;
        members.values().forEach(member -> member.revision = revision);
    }

    /** These settings are wanted, stored, and on every server. */
    void configured(Settings given) {
        settings = given;
        accepted = given;
        formerlyAccepted = given;
        members.values().forEach(member -> member.given(given));
    }

    /** Puts each shard's primary and replica on nodes named by letters, as in {@code "ab", "bc"}. */
    void placed(String... shards) {
        for (int shard = 0; shard < shards.length; shard++) {
            for (int index = 0; index < shards[shard].length(); index++) {
                member(shard, index).node = shards[shard].substring(index, index + 1);
            }
        }
    }

    static Revision revision(String image, Map<String, String> memory) {
        return revision(image, memory, Scheduling.DEFAULT);
    }

    private static Revision revision(String image, Map<String, String> memory, Scheduling scheduling) {
        return new Revision(image, List.of(), memory, memory, Map.of(), false, scheduling, PodOptions.DEFAULT, "");
    }
}
