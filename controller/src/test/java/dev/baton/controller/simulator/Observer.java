package dev.baton.controller.simulator;

import dev.baton.acl.UserLine;
import dev.baton.api.ValkeyClusterStatus;
import dev.baton.controller.model.Ports;
import dev.baton.controller.model.Safekeeping;
import dev.baton.controller.model.Snapshot;
import dev.baton.controller.model.desired.Desired;
import dev.baton.controller.model.desired.Drift;
import dev.baton.controller.model.desired.Limits;
import dev.baton.controller.model.desired.Requests;
import dev.baton.controller.model.desired.Revisions;
import dev.baton.controller.model.desired.ScriptDelivery;
import dev.baton.controller.model.desired.Security;
import dev.baton.controller.model.member.Annotation;
import dev.baton.controller.model.member.Location;
import dev.baton.controller.model.member.Member;
import dev.baton.controller.model.member.MemberAddress;
import dev.baton.controller.model.member.MemberId;
import dev.baton.controller.model.member.MemberPod;
import dev.baton.controller.model.member.MemberRecord;
import dev.baton.controller.model.member.MemberVolume;
import dev.baton.controller.model.member.SeedMark;
import dev.baton.controller.model.network.Network;
import dev.baton.controller.model.server.ClusterNode;
import dev.baton.controller.model.server.Replication;
import dev.baton.controller.model.server.Server;
import dev.baton.controller.model.server.Slots;
import dev.baton.controller.model.server.Transfers;
import dev.baton.controller.model.topology.Appointments;
import dev.baton.controller.model.topology.Ownership;
import dev.baton.controller.model.topology.Shard;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;

/** Builds a snapshot as the operator does: Kubernetes, then two rounds of servers. The world moves on in between. */
final class Observer {
    private final World world;
    private final Map<Map<String, ClusterNode>, Map<String, ClusterNode>> views = new HashMap<>();

    Observer(World world) {
        this.world = world;
    }

    /** Rules that no server has accepted stay as they were. */
    Acl wantedAcl() {
        String rules = world.spec.rules;
        return new Acl(
                world.spec.aclEdition,
                rules.equals(world.kube.triedRules) ? rules : world.kube.acl.rules(),
                world.kube.passwordStep);
    }

    Snapshot observe(Runnable meanwhile, double lostReplies) {
        Kubernetes kube = world.kube;
        Desired desired = world.spec.desired();
        Optional<String> specError = world.spec.invalid ? Optional.of("config.port is Baton's") : Optional.empty();
        String aclVersion = wantedAcl().version();
        Security security = new Security(
                wantedAcl().rules().equals(world.spec.rules)
                        ? List.of()
                        : List.of(new UserLine("app", List.of(), List.of(world.spec.rules))),
                List.of(),
                kube.passwordStep % 3 != 0 || kube.rotation != world.spec.rotation);
        Revisions revisions = new Revisions(
                world.spec.revisionId(),
                new TreeMap<>(kube.revisions),
                new TreeMap<>(kube.proofs),
                new TreeMap<>(kube.settings),
                Optional.ofNullable(kube.trials.get(world.spec.revisionId())));

        Requests requests = new Requests(Set.copyOf(kube.approvals), Set.of());
        Map<Integer, Shard.LastSeen> lastSeen = Map.copyOf(kube.lastSeen);
        List<ValkeyClusterStatus.DataLoss> losses = List.copyOf(kube.losses);
        Map<MemberId, Pod> pods = new TreeMap<>(kube.pods);
        Safekeeping safekeeping = world.keeping.observe();
        List<Member> objects = objects();
        List<Drift> drift = drift(revisions, objects);

        List<Member> answers = survey(objects, pods, meanwhile, lostReplies);
        List<Member> members = world.spec.replicated
                ? Appointments.asOneShard(answers, lastSeen.getOrDefault(0, Shard.LastSeen.NEVER), Ports.CLIENTS)
                : answers;
        return new Snapshot(
                Instant.ofEpochMilli(world.now),
                World.CLUSTER,
                desired,
                specError,
                revisions,
                aclVersion,
                drift,
                Ownership.shards(desired.shards(), members, lastSeen),
                losses,
                requests,
                security,
                Network.SETTLED,
                ScriptDelivery.SETTLED,
                safekeeping,
                Snapshot.Turn.GRANTED);
    }

    // Servers are not read at one instant. All are read again if a role has changed, or slots seem to have no owner.
    private List<Member> survey(List<Member> objects, Map<MemberId, Pod> pods, Runnable meanwhile, double lostReplies) {
        Slots ownedBefore = Slots.ALL;
        while (true) {
            meanwhile.run();
            Map<Valkey, Integer> earlierOffsets = new HashMap<>();
            world.running.stream()
                    .filter(valkey -> valkey.listening && !valkey.self.replica)
                    .forEach(valkey -> earlierOffsets.put(valkey, valkey.writes.offset()));
            int pause = world.between(0, objects.size());
            boolean rolesHeld = true;
            List<Member> members = new ArrayList<>();
            for (Member member : objects) {
                if (members.size() == pause) {
                    meanwhile.run();
                }
                Pod pod = pods.get(member.id());
                Server server = member.pod()
                        .map(seen -> ask(pod, seen, earlierOffsets, lostReplies))
                        .orElseGet(Server.Down::new);
                rolesHeld &=
                        !(server instanceof Server.Up up) || up.isReplica() != earlierOffsets.containsKey(pod.valkey);
                members.add(new Member(
                        member.id(), member.address(), member.volume(), member.pod(), server, member.record()));
            }
            Slots owned = Slots.union(members.stream()
                    .flatMap(member -> member.up().stream())
                    .map(up -> up.self().slots()));
            if (rolesHeld && (owned.equals(Slots.ALL) || owned.equals(ownedBefore))) {
                return members;
            }
            ownedBefore = owned;
        }
    }

    private List<Drift> drift(Revisions revisions, List<Member> members) {
        List<Drift> drift = new ArrayList<>();
        world.kube.missing.forEach(name -> drift.add(new Drift("object", name, Drift.State.MISSING)));
        if (!world.kube.acl.equals(wantedAcl())) {
            drift.add(new Drift(
                    "acl",
                    wantedAcl().version(),
                    world.kube.acl.equals(Acl.NONE) ? Drift.State.MISSING : Drift.State.CHANGED));
        }
        revisions.toStore(world.spec.revision, members.stream().anyMatch(Member::keepsVolume)).stream()
                .map(world.spec::idOf)
                .filter(id -> !world.kube.revisions.containsKey(id))
                .forEach(id -> drift.add(new Drift("revision", id, Drift.State.MISSING)));
        return drift;
    }

    private List<Member> objects() {
        Kubernetes kube = world.kube;
        Set<MemberId> ids = new TreeSet<>(kube.services.keySet());
        ids.addAll(kube.pods.keySet());
        ids.addAll(kube.volumes.keySet());
        List<Member> members = new ArrayList<>();
        for (MemberId id : ids) {
            Pod pod = kube.pods.get(id);
            members.add(new Member(
                    id,
                    Optional.ofNullable(kube.services.get(id))
                            .map(it -> new MemberAddress(
                                    it.ip,
                                    pod != null && it.endpoint == pod,
                                    world.spec.replicated
                                            ? world.unclustered.lists(pod)
                                            : pod != null
                                                    && pod.isReady()
                                                    && !pod.isTerminating()
                                                    && pod.record
                                                            .get(Annotation.SEED)
                                                            .equals(Optional.of(SeedMark.IN)))),
                    Optional.ofNullable(kube.volumes.get(id))
                            .map(it -> new MemberVolume(
                                    it.bound, it.owned, it.terminating, it.requested, it.capacity, it.storageClass)),
                    Optional.ofNullable(pod).map(this::status),
                    new Server.Down(),
                    record(pod, kube.services.get(id), kube.volumes.get(id))));
        }
        return members;
    }

    private static MemberRecord record(Annotated... objects) {
        Map<Annotation<?>, Object> values = new HashMap<>();
        for (Annotated object : objects) {
            if (object != null) {
                values.putAll(object.record.values());
            }
        }
        return new MemberRecord(values);
    }

    private MemberPod status(Pod pod) {
        return new MemberPod(
                pod.uid,
                pod.revisionId,
                pod.announces,
                Optional.ofNullable(pod.ip),
                pod.stage,
                Instant.ofEpochMilli(pod.since),
                instant(pod.unreadySince),
                instant(pod.deletedAt).map(at -> at.plusMillis(Kubelets.GRACE_PERIOD)),
                pod.trouble,
                false,
                pod.lastExit,
                Limits.NONE,
                pod.sizing,
                pod.machine == null
                        ? Location.UNKNOWN
                        : new Location(
                                pod.machine.name,
                                "",
                                pod.machine.cordoned,
                                ControlPlane.takesForLost(pod.machine, world.now)),
                pod.isReady() ? Optional.of(Instant.ofEpochMilli(pod.readySince)) : Optional.empty(),
                pod.routed,
                pod.labels,
                Optional.empty());
    }

    private static Optional<Instant> instant(OptionalLong millis) {
        return millis.isPresent() ? Optional.of(Instant.ofEpochMilli(millis.getAsLong())) : Optional.empty();
    }

    private Server ask(Pod pod, MemberPod seen, Map<Valkey, Integer> earlierOffsets, double lostReplies) {
        if (!seen.mayListen()) {
            return new Server.Down();
        }
        Server server = dial(pod, earlierOffsets, lostReplies);
        boolean refused = server instanceof Server.Silent silent && silent.kind() == Server.Silence.NOT_LISTENING;
        return refused && seen.stage() != MemberPod.Stage.RUNNING ? new Server.Down() : server;
    }

    private Server dial(Pod pod, Map<Valkey, Integer> earlierOffsets, double lostReplies) {
        Valkey valkey = pod.valkey;
        if (!pod.machine.isReachable() || (valkey != null && valkey.frozen) || world.chance(lostReplies)) {
            return new Server.Silent(Server.Silence.NO_ANSWER, "it does not answer");
        }
        if (valkey != null && valkey.reports) {
            return new Server.Silent(valkey.report(world.now));
        }
        if (valkey != null && valkey.isLoading(world.now)) {
            return new Server.Silent(Server.Silence.LOADING, "loading its data");
        }
        if (valkey == null || !valkey.listening) {
            return new Server.Silent(Server.Silence.NOT_LISTENING, "its server is not listening");
        }
        Map<String, ClusterNode> peers = new LinkedHashMap<>();
        valkey.conf.peers.forEach((id, entry) -> peers.put(id, entry.asSeenAt(world.now)));
        peers.put(valkey.self.id, valkey.self.asSeenAt(world.now));
        int keys = valkey.writes.count();
        int offset = valkey.writes.offset();
        Server.Up up = new Server.Up(
                valkey.self.asSeenAt(world.now),
                views.computeIfAbsent(peers, same -> same),
                new Replication(
                        valkey.history,
                        earlierOffsets.getOrDefault(valkey, offset),
                        valkey.link,
                        valkey.linkedSinceStart,
                        valkey.hasFallenBehind() ? Replication.Gap.FELL_BEHIND : Replication.Gap.NONE),
                new Server.Vitals(
                        valkey.runId,
                        valkey.conf.currentEpoch,
                        keys,
                        valkey.redirects,
                        valkey.startedEmpty,
                        valkey.takesRequests(world.now),
                        valkey.pausedUntil > world.now,
                        valkey.dismissed && valkey.self.replica),
                new Server.Access(
                        valkey.acl.version(), "", valkey.start, valkey.acceptsReplicas, true, List.of(), List.of()),
                new Server.Usage(
                        9,
                        valkey.usedBytes(),
                        valkey.usedBytes(),
                        valkey.usedBytes(),
                        valkey.maxBytes(),
                        valkey.isAppendOnly(),
                        0,
                        0,
                        valkey.isAppendOnly() && !valkey.appends
                                ? Server.Disk.REWRITING_APPEND_ONLY_FILE
                                : Server.Disk.FINE,
                        Server.Backlog.UNKNOWN),
                valkey.self.replica ? Transfers.NONE : world.marks.seenBy(valkey, world.migrations.seenBy(valkey)));
        return world.spec.replicated ? world.unclustered.answer(valkey, up) : up;
    }
}
