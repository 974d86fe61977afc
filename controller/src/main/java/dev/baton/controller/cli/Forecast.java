package dev.baton.controller.cli;

import static java.util.Objects.requireNonNull;
import static java.util.function.Predicate.not;

import com.fasterxml.jackson.annotation.JsonProperty;
import dev.baton.api.Rollout;
import dev.baton.api.ValkeyClusterStatus;
import dev.baton.controller.model.ClusterId;
import dev.baton.controller.model.Snapshot;
import dev.baton.controller.model.desired.Desired;
import dev.baton.controller.model.desired.Limits;
import dev.baton.controller.model.desired.Requests;
import dev.baton.controller.model.desired.Revision;
import dev.baton.controller.model.desired.Revisions;
import dev.baton.controller.model.desired.Security;
import dev.baton.controller.model.desired.Settings;
import dev.baton.controller.model.desired.Trial;
import dev.baton.controller.model.member.AppliedSettings;
import dev.baton.controller.model.member.Location;
import dev.baton.controller.model.member.Member;
import dev.baton.controller.model.member.MemberAddress;
import dev.baton.controller.model.member.MemberId;
import dev.baton.controller.model.member.MemberPod;
import dev.baton.controller.model.member.MemberRecord;
import dev.baton.controller.model.member.MemberVolume;
import dev.baton.controller.model.member.Membership;
import dev.baton.controller.model.member.SlotSizes;
import dev.baton.controller.model.server.ClusterNode;
import dev.baton.controller.model.server.Replication;
import dev.baton.controller.model.server.Server;
import dev.baton.controller.model.server.Slots;
import dev.baton.controller.model.server.Transfers;
import dev.baton.controller.model.topology.Ownership;
import dev.baton.controller.plan.Plan;
import dev.baton.controller.plan.Planner;
import dev.baton.controller.plan.action.Action;
import dev.baton.controller.plan.action.Action.AddMember;
import dev.baton.controller.plan.action.Action.ApplySettings;
import dev.baton.controller.plan.action.Action.AssignSlots;
import dev.baton.controller.plan.action.Action.DeleteRevision;
import dev.baton.controller.plan.action.Action.HandOver;
import dev.baton.controller.plan.action.Action.MeasureSlots;
import dev.baton.controller.plan.action.Action.Migrate;
import dev.baton.controller.plan.action.Action.Prove;
import dev.baton.controller.plan.action.Action.RecordSettings;
import dev.baton.controller.plan.action.Action.Restart;
import dev.baton.controller.plan.action.Action.Retire;
import dev.baton.controller.plan.action.Action.StoreSettings;
import dev.baton.controller.plan.action.Action.TrySettings;
import dev.baton.controller.plan.action.Wait;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;

/**
 * Runs the real planner in a world where every action succeeds
 * at once and nothing else happens, and notes what it does.
 */
final class Forecast {
    private static final int MOST_PASSES = 5000;
    private static final Server.Usage UNKNOWN_USAGE = new Server.Usage(9, 0, 0, 0, false, 0, 0, Server.Disk.FINE);

    /** One thing that would happen. Steps with the same number can happen side by side. */
    record Step(int number, Kind kind, String description) {}

    /** The steps that a person would see. */
    enum Kind {
        @JsonProperty("add")
        ADD,
        @JsonProperty("remove")
        REMOVE,
        @JsonProperty("restart")
        RESTART,
        @JsonProperty("hand-over")
        HAND_OVER,
        @JsonProperty("move-slots")
        MOVE_SLOTS
    }

    /** What would happen, what would hold it up for a time, and what would stop it. */
    record Result(List<Step> steps, List<String> held, List<String> refused) {}

    private final ClusterId cluster;
    private final Instant now;
    private final Map<String, Revision> stored;
    private final Map<String, Long> proofs;
    private final Map<MemberId, String> pods;
    private final Set<MemberId> removed;
    private final Map<Integer, Server.Usage> usage;
    private final Map<String, Limits> limits;
    private final Map<String, Settings> settings;
    private final Map<MemberId, AppliedSettings> applied = new HashMap<>();
    private final Map<MemberId, SlotSizes> measured = new HashMap<>();
    private final Map<Integer, MemberId> leaders = new HashMap<>();
    private Optional<Trial> trial = Optional.empty();
    private final Map<MemberId, Membership> memberships = new HashMap<>();
    private final Map<Integer, Slots> slots = new HashMap<>();

    /**
     * Starts from each member's revision, and from each shard's slots and primary as status has them.
     *
     * @param removed former members whose address or volume is still there
     * @param limits those that each revision's pods really get, where that is known
     */
    Forecast(
            ClusterId cluster,
            Instant now,
            Revisions revisions,
            Map<MemberId, String> pods,
            Set<MemberId> removed,
            List<ValkeyClusterStatus.Shard> shards,
            Map<Integer, Server.Usage> usage,
            Map<String, Limits> limits) {
        this.limits = limits;
        this.settings = new HashMap<>(revisions.settings());
        this.cluster = cluster;
        this.now = now;
        this.stored = new HashMap<>(revisions.stored());
        this.proofs = new HashMap<>(revisions.proofs());
        this.pods = new TreeMap<>(pods);
        this.removed = new HashSet<>(removed);
        this.usage = new HashMap<>(usage);
        for (ValkeyClusterStatus.Shard shard : shards) {
            slots.put(shard.index(), Slots.parse(shard.slots()));
            pods.keySet().stream()
                    .filter(id -> id.name().equals(shard.primary()))
                    .forEach(id -> leaders.put(shard.index(), id));
        }
    }

    Result run(Desired desired) {
        stored.put(desired.revision().id(), desired.revision());
        settings.putIfAbsent(desired.revision().id(), Settings.NONE);
        List<String> held = new Planner()
                .plan(snapshot(desired)).waits().stream()
                        .filter(wait -> wait.reason().holdsRoll())
                        .map(Wait::toString)
                        .toList();
        Rollout given = desired.rollout();
        Rollout unheld = new Rollout(
                given.strategy(), given.maxConcurrentShards(), 0, false, 0, List.of(), 0, given.skipChecks());
        Desired letGo = new Desired(
                desired.shards(),
                desired.replicas(),
                desired.revision(),
                desired.persistence(),
                unheld,
                desired.settings(),
                Map.of());
        List<Step> steps = new ArrayList<>();
        for (int pass = 0; pass < MOST_PASSES; pass++) {
            Plan plan = new Planner().plan(snapshot(letGo));
            int number = steps.isEmpty() ? 1 : steps.getLast().number() + 1;
            plan.actions()
                    .forEach(action ->
                            apply(action).ifPresent(kind -> steps.add(new Step(number, kind, action.describe()))));
            if (plan.actions().isEmpty()) {
                return new Result(
                        steps,
                        held,
                        plan.waits().stream()
                                .filter(Wait::needsPerson)
                                .map(Wait::toString)
                                .toList());
            }
        }
        throw new IllegalStateException("the forecast does not settle");
    }

    /** Changes the world, and returns the kind of step if it is one that a person would see. */
    private Optional<Kind> apply(Action action) {
        Kind kind = null;
        switch (action) {
            case AddMember(MemberId id, String revision, Membership membership) -> {
                pods.put(id, revision);
                memberships.put(id, membership);
                kind = Kind.ADD;
            }
            case Restart restart -> {
                pods.put(restart.member().id(), restart.revision());
                kind = Kind.RESTART;
            }
            case Retire retire -> {
                pods.remove(retire.member().id());
                removed.add(retire.member().id());
                leaders.remove(retire.member().id().shard(), retire.member().id());
                kind = Kind.REMOVE;
            }
            case HandOver handOver -> {
                leaders.put(handOver.member().id().shard(), handOver.replica().id());
                kind = Kind.HAND_OVER;
            }
            case AssignSlots assign -> slots.merge(assign.member().id().shard(), assign.slots(), Slots::plus);
            case Migrate(Member source, Member target, Slots moved, Migrate.Method method) -> {
                slots.merge(source.id().shard(), moved, Slots::minus);
                slots.merge(target.id().shard(), moved, Slots::plus);
                // Whether the data fits has been judged by now, and the sizes are no longer true.
                usage.clear();
                kind = Kind.MOVE_SLOTS;
            }
            case Prove(String revision, long proof) -> proofs.put(revision, proof);
            case Action.Keep(Member member) -> memberships.remove(member.id());
            case DeleteRevision(String revision) -> stored.remove(revision);
            case TrySettings(Member member, Trial begun, Settings given) -> {
                trial = Optional.of(begun);
                give(member, given);
            }
            case ApplySettings(Member member, Settings given) -> give(member, given);
            case RecordSettings(Member member, AppliedSettings note) -> applied.put(member.id(), note);
            case StoreSettings(String revision, Settings accepted) -> settings.put(revision, accepted);
            // Only the operator can measure slots, so they are taken to be of one size.
            case MeasureSlots(Member source, Slots rest, SlotSizes soFar) ->
                measured.put(
                        source.id(),
                        new SlotSizes(
                                rest,
                                soFar.serverBytes()
                                        / source.up()
                                                .orElseThrow()
                                                .self()
                                                .slots()
                                                .size()
                                        * rest.size(),
                                soFar.serverBytes(),
                                now));
            default -> throw new IllegalStateException("a healthy cluster should not need this: " + action.describe());
        }
        return Optional.ofNullable(kind);
    }

    private void give(Member member, Settings given) {
        applied.put(member.id(), member.pod().orElseThrow().record().settings().taken(member.toString(), given));
    }

    private Snapshot snapshot(Desired desired) {
        pods.keySet().forEach(id -> leaders.putIfAbsent(id.shard(), id));
        Map<String, ClusterNode> nodes = new HashMap<>();
        pods.keySet().forEach(id -> nodes.put(id.name(), node(id)));
        List<Member> members = Stream.concat(
                        pods.keySet().stream().map(id -> member(id, nodes, desired)),
                        removed.stream().map(this::remains))
                .toList();

        return new Snapshot(
                now,
                cluster,
                desired,
                Optional.empty(),
                new Revisions(
                        desired.revision().id(), Map.copyOf(stored), Map.copyOf(proofs), Map.copyOf(settings), trial),
                "",
                List.of(),
                Ownership.shards(desired.shards(), members, Map.of()),
                List.of(),
                Requests.NONE,
                Security.SETTLED,
                Snapshot.Turn.GRANTED);
    }

    private Member remains(MemberId id) {
        MemberAddress address =
                new MemberAddress(id.name(), false, Membership.REGULAR, Optional.empty(), Optional.of(now));
        return new Member(id, Optional.of(address), Optional.empty(), Optional.empty(), new Server.Down());
    }

    private ClusterNode node(MemberId id) {
        MemberId leader = requireNonNull(leaders.get(id.shard()));
        // Until its shard has slots, a member of a new cluster is blank.
        boolean formed = slots.values().stream().anyMatch(not(Slots::isEmpty));
        return id.equals(leader) || !formed
                ? new ClusterNode(
                        id.name(),
                        id.name(),
                        ClusterNode.Role.PRIMARY,
                        Optional.empty(),
                        id.shard(),
                        slots.getOrDefault(id.shard(), Slots.NONE),
                        ClusterNode.Contact.CONNECTED)
                : new ClusterNode(
                        id.name(),
                        id.name(),
                        ClusterNode.Role.REPLICA,
                        Optional.of(leader.name()),
                        id.shard(),
                        Slots.NONE,
                        ClusterNode.Contact.CONNECTED);
    }

    private Member member(MemberId id, Map<String, ClusterNode> nodes, Desired desired) {
        ClusterNode self = node(id);
        boolean replica = self.role() == ClusterNode.Role.REPLICA;
        String name = id.name();
        String revision = requireNonNull(pods.get(id));
        Server.Usage known = usage.getOrDefault(id.shard(), UNKNOWN_USAGE);
        Limits real = limits.getOrDefault(
                revision,
                Optional.ofNullable(stored.get(revision))
                        .map(Revision::serverLimits)
                        .orElse(Limits.NONE));
        long maxBytes = settings.getOrDefault(revision, Settings.NONE).maxmemory(real);
        Server server = new Server.Up(
                self,
                nodes,
                new Replication(
                        "", 0, replica ? Replication.Link.UP : Replication.Link.NONE, replica, Replication.Gap.NONE),
                new Server.Vitals(name, 0, 0, false, true, false, false),
                new Server.Access("", true, true, List.of()),
                new Server.Usage(
                        known.majorVersion(),
                        known.usedBytes(),
                        known.dataBytes(),
                        maxBytes,
                        known.appendOnly()
                                || applied.getOrDefault(id, AppliedSettings.NONE)
                                        .names()
                                        .contains("appendonly"),
                        0,
                        0,
                        Server.Disk.FINE),
                Transfers.NONE);
        MemberRecord notes = new MemberRecord(
                "",
                Optional.empty(),
                Optional.empty(),
                false,
                true,
                Optional.of(Instant.EPOCH),
                desired.podLabels(),
                applied.getOrDefault(id, AppliedSettings.NONE),
                Optional.empty(),
                Optional.ofNullable(measured.get(id)),
                Optional.empty());
        MemberPod pod = new MemberPod(
                name,
                revision,
                name,
                Optional.of(name),
                MemberPod.Stage.RUNNING,
                Instant.EPOCH,
                Optional.empty(),
                Optional.empty(),
                Optional.empty(),
                false,
                Optional.empty(),
                real,
                Location.UNKNOWN,
                Optional.of(now),
                notes);
        return new Member(
                id,
                Optional.of(new MemberAddress(
                        name,
                        true,
                        memberships.getOrDefault(id, Membership.REGULAR),
                        Optional.empty(),
                        Optional.empty())),
                desired.persistence()
                        .map(any -> new MemberVolume(
                                true,
                                Optional.empty(),
                                desired.deletesVolumes(),
                                false,
                                desired.volumeBytes(),
                                desired.volumeBytes(),
                                Optional.empty())),
                Optional.of(pod),
                server);
    }
}
