package dev.baton.controller.simulator;

import static java.util.function.Predicate.not;

import dev.baton.controller.model.desired.Desired;
import dev.baton.controller.model.member.Annotation;
import dev.baton.controller.model.member.MemberId;
import dev.baton.controller.model.server.Replication;
import dev.baton.controller.model.server.Slots;
import dev.baton.controller.model.topology.Shard;
import dev.baton.controller.simulator.Violation.Kind;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Predicate;
import java.util.stream.IntStream;

/**
 * Judges each thing that Baton does against what is really so, and shares no code with the safety rules.
 *
 * <p>An action is excused if a surprise came after its pass began to read, since no operator could have known. The
 * cluster must still converge afterwards.
 */
final class Referee {
    private static final int WRITES_WITHIN_A_PASS = 6;

    private final World world;
    private int surprisesAtRead;
    private long readAt;
    private Desired desired;

    /** Serving members that Baton took down and that have no pod yet that can start. */
    private final Set<MemberId> away = new TreeSet<>();

    /** When Baton last asked each pod to hand over. */
    private final Map<Pod, Long> handOvers = new HashMap<>();

    /** Silent servers that a person has given up, for as long as they stay silent. */
    private final Set<Valkey> givenUp = new HashSet<>();

    /** Likewise, the files of those that were off. */
    private final Set<Directory> givenUpFiles = new HashSet<>();

    /** Shards in which a person has accepted losing what only silent members hold. */
    private final Set<Integer> approved = new HashSet<>();

    Referee(World world) {
        this.world = world;
        this.desired = world.spec.desired();
    }

    void passBegins() {
        surprisesAtRead = world.surprises;
        readAt = world.now;
        desired = world.spec.desired();
        approved.clear();
        world.kube.approvals.forEach(token -> approved.add(Integer.parseInt(token.substring(0, token.indexOf('-')))));
        approved.forEach(shard -> givenUp.addAll(world.runningIn(shard)));
        givenUp.removeIf(Valkey::answers);
        world.running.stream().filter(valkey -> valkey.pod.discarded).forEach(givenUp::add);
        approved.forEach(shard -> world.kube.podsOf(shard).stream()
                .filter(pod -> pod.machine != null && !pod.machine.isReachable())
                .forEach(pod -> givenUpFiles.add(pod.directory)));
        world.running.stream().filter(Valkey::answers).forEach(valkey -> givenUpFiles.remove(valkey.pod.directory));
    }

    void afterStep() {
        checkSettingsAndPasswords();
        away.removeIf(id ->
                world.kube.isRetired(id) || (world.kube.pods.containsKey(id) && canStart(world.kube.pods.get(id))));
        // With no server left to protect, every pod goes straight to the target.
        if (!away.isEmpty() && world.kube.pods.values().stream().noneMatch(pod -> Copies.serves(world, pod))) {
            away.clear();
        }
        List<Pod> stuck = away.stream()
                .map(world.kube.pods::get)
                .filter(pod -> pod != null && !pod.isTerminating() && isStuckOnItsRevision(pod))
                .toList();
        if (stuck.size() > 1) {
            throw new Violation(Kind.SPREAD_BAD_REVISION, stuck + " all served until Baton restarted them");
        }
    }

    private void checkSettingsAndPasswords() {
        if (world.kube.settings.values().stream().anyMatch(Spec::isRejected)) {
            throw new Violation(Kind.STORED_A_REJECTED_VALUE, "a pod that starts now would fail");
        }
        List<Valkey> servers = world.running.stream()
                .filter(valkey -> valkey.listening && Copies.hasPod(world, valkey))
                .toList();
        for (Valkey one : servers) {
            for (Valkey other : servers) {
                if (!one.acl.admits(other.acl)) {
                    throw new Violation(Kind.LOCKED_A_SERVER_OUT, one + " does not take the password of " + other);
                }
            }
        }
    }

    void beforeRolling(Pod pod) {
        forbid(
                servedAtRead(pod)
                        && (desired.rollout().paused()
                                || !desired.rollout().windows().isEmpty()),
                Kind.IGNORED_A_HOLD,
                pod + " rolls while the roll is held");
    }

    void beforeProving(String revision) {
        long watched = world.kube.pods.values().stream()
                .filter(pod -> pod.revisionId.equals(revision))
                .mapToLong(pod -> pod.readySince == 0 ? 0 : world.now - pod.readySince)
                .max()
                .orElse(0);
        forbid(
                watched < desired.rollout().canarySeconds() * 1000L
                        && world.kube.pods.values().stream()
                                .anyMatch(pod -> !pod.revisionId.equals(revision)
                                        && pod.isReady()
                                        && !world.kube.isRetired(pod.id)
                                        && servedAtRead(pod)),
                Kind.IGNORED_A_HOLD,
                "the canary has been ready for only " + watched + " ms");
    }

    /** Returns what to do if the migration fails. */
    Runnable beforeMigrating(Valkey source, Valkey target, Slots slots) {
        checkNoBackupRuns(source.pod);
        int keys = world.clients.keysIn(slots, source.writes).count();
        forbid(
                keys > 0 && target.lacksRoomFor(keys - WRITES_WITHIN_A_PASS),
                Kind.OVERFILLED_A_SERVER,
                target + " has no room for " + keys + " keys");
        checkReachable(target);
        long copies = 1
                + world.running.stream()
                        .filter(replica -> replica.source == target && replica.link == Replication.Link.UP)
                        .count();
        forbid(
                copies < desired.membersPerShard(),
                Kind.MOVED_KEYS_TO_FEWER_COPIES,
                "the shard of " + target + " has " + copies + " copies");
        return unlessSurprised(Kind.DISTURBED_A_MIGRATION, "moving slots from " + source + " to " + target + " failed");
    }

    void afterConfiguring(Valkey valkey, long maxBytesBefore) {
        boolean lowered = maxBytesBefore == 0 || valkey.maxBytes() < maxBytesBefore;
        forbid(
                lowered && valkey.self.ownsSlots() && valkey.lacksRoomFor(-WRITES_WITHIN_A_PASS),
                Kind.OVERFILLED_A_SERVER,
                valkey + " holds more than its new maxmemory");
    }

    void beforeBackingUp() {
        forbid(
                IntStream.range(0, Spec.MOST_SHARDS).anyMatch(world.migrations::involve),
                Kind.DISTURBED_A_BACKUP,
                "a backup begins while slots move");
    }

    private void checkNoBackupRuns(Pod primary) {
        forbid(world.keeping.isBackingUp(), Kind.DISTURBED_A_BACKUP, primary + " gives up slots during a backup");
    }

    private void checkReachable(Valkey valkey) {
        Service service = world.kube.services.get(valkey.pod.id);
        forbid(
                service == null || service.endpoint != valkey.pod,
                Kind.CUT_OFF_CLIENTS,
                "no Service leads to " + valkey);
    }

    private Runnable unlessSurprised(Kind kind, String message) {
        int surprises = surprisesAtRead;
        return () -> {
            if (world.surprises == surprises) {
                throw new Violation(kind, message);
            }
        };
    }

    private static boolean canStart(Pod pod) {
        return !pod.isTerminating()
                && pod.machine != null
                && !pod.revision.image().equals(Spec.BAD_IMAGE)
                && !(pod.isRestarting()
                        && pod.record.get(Annotation.RESTART).orElseThrow().start() > pod.startFile);
    }

    private static boolean isStuckOnItsRevision(Pod pod) {
        return pod.trouble
                .filter(trouble -> trouble.equals("ImagePullBackOff") || trouble.equals("Insufficient memory"))
                .isPresent();
    }

    void beforeDeleting(Pod pod) {
        if (pod.isTerminating() || givenUp.contains(pod.valkey)) {
            return;
        }
        checkTakeDown(pod);
        boolean keepsItsData = pod.hasVolume() && !world.kube.isRetired(pod.id);
        if (!pod.hasVolume() && !pod.failed && (pod.valkey == null || !pod.valkey.listening) && pod.isRestarting()) {
            checkNotLastCopy(pod.id, pod.directory.saved());
        }
        if (pod.valkey != null && !(keepsItsData && pod.valkey.answers())) {
            checkNotLastCopy(pod.id, pod.valkey.writes.minus(keepsItsData ? pod.directory.saved() : Writes.NONE));
        }
        if (!isExcused() && servedAtRead(pod)) {
            away.add(pod.id);
        }
    }

    void beforeStopping(Pod pod) {
        checkTakeDown(pod);
        if (!isExcused() && servedAtRead(pod)) {
            away.add(pod.id);
        }
    }

    void beforeRetiring(MemberId id) {
        Pod pod = world.kube.pods.get(id);
        if (world.kube.isRetired(id)
                || (pod != null && (givenUp.contains(pod.valkey) || givenUpFiles.contains(pod.directory)))) {
            return;
        }
        if (pod != null) {
            checkTakeDown(pod);
        }
        Writes held = Copies.inMemory(world, id.shard(), valkey -> valkey.pod == pod);
        Volume volume = world.kube.volumes.get(id);
        checkNotLastCopy(id, volume == null ? held : held.plus(volume.directory.saved()));
    }

    void beforeDeletingVolume(MemberId id, Volume volume) {
        checkNotLastCopy(id, volume.directory.saved());
    }

    private void checkTakeDown(Pod pod) {
        int shard = pod.id.shard();
        Valkey valkey = pod.valkey;
        if (valkey == null) {
            return;
        }
        forbid(
                world.clients.primaryOf(shard).filter(valkey::equals).isPresent(),
                Kind.DELETED_PRIMARY,
                pod + " has not handed over");
        Long askedAt = handOvers.get(pod);
        forbid(
                askedAt != null
                        && world.now < valkey.calledUntil
                        && valkey.answers()
                        && world.now < askedAt + desired.rollout().drainSeconds() * 1000L,
                Kind.CUT_OFF_CLIENTS,
                "clients still call " + pod);
        if (servedAtRead(pod) && !world.kube.isRetired(pod.id)) {
            forbid(
                    world.migrations.involve(shard),
                    Kind.DISTURBED_A_MIGRATION,
                    pod + " goes while its shard's slots move");
            long left = world.kube.podsOf(shard).stream()
                    .filter(other -> other != pod && !world.kube.isRetired(other.id) && Copies.serves(world, other))
                    .count();
            forbid(
                    left < Math.max(1, desired.replicas()),
                    Kind.TOOK_DOWN_TOO_MANY,
                    "without " + pod + ", " + left + " of " + desired.membersPerShard() + " members serve");
        }
    }

    private boolean servedAtRead(Pod pod) {
        return Copies.serves(world, pod) && pod.valkey.linkedAt <= readAt;
    }

    private void checkNotLastCopy(MemberId id, Writes held) {
        Writes only = held.within(world.clients.owedBy(id.shard())).minus(heldBeside(id));
        forbid(!only.isEmpty(), Kind.DESTROYED_LAST_COPY, "only " + id + " holds " + only.count() + " writes");
    }

    private Writes heldBeside(MemberId id) {
        return Copies.inMemory(world, id.shard(), valkey -> !valkey.pod.id.equals(id))
                .plus(Copies.onVolumesBeside(world, id, Set.of()));
    }

    // Syncing may drop a tail that a failover has lost anyway, but not a data set that the primary never had.
    void beforeReplicating(Valkey valkey) {
        checkNotLastCopy(valkey.pod.id, valkey.writes);
        forbid(
                !valkey.writes.isEmpty()
                        && valkey.writes.within(heldBeside(valkey.pod.id)).isEmpty()
                        && world.clients
                                .primaryOf(valkey.shard())
                                .filter(it -> it.startedEmpty)
                                .isPresent(),
                Kind.DESTROYED_LAST_COPY,
                valkey + " holds all that is left from before its primary started empty");
    }

    void beforeFollowing(Valkey valkey) {
        forbid(world.unclustered.routesTo(valkey.pod), Kind.CUT_OFF_CLIENTS, "clients are still led to " + valkey);
    }

    void beforeAppointing(Valkey heir, boolean resumes) {
        int shard = heir.shard();
        if (resumes) {
            checkNothingBetter(
                    heir,
                    heir.writes,
                    Copies.inMemory(world, shard, not(givenUp::contains))
                            .plus(
                                    approved.contains(shard)
                                            ? Writes.NONE
                                            : Copies.onVolumesBeside(world, heir.pod.id, givenUpFiles)));
        } else if (!heir.self.ownsSlots()) {
            checkHeir(heir);
        }
    }

    void beforeForgetting(String nodeId) {
        forbid(Copies.canReturn(world, nodeId), Kind.FORGOT_LIVING_NODE, nodeId + " runs, or will again");
    }

    /** Returns what to do if the attempt times out. */
    Runnable beforeHandingOver(Pod primary, Valkey replica) {
        // Clients are meant to call it again.
        handOvers.remove(replica.pod);
        handOvers.put(
                primary,
                primary.record.get(Annotation.HAND_OVER).orElseThrow().at().toEpochMilli());
        checkReachable(replica);
        if (!primary.isTerminating()) {
            checkNoBackupRuns(primary);
        }
        if (!primary.isTerminating() && !primary.machine.cordoned && !world.kube.isRetired(primary.id)) {
            beforeRolling(primary);
        }
        return unlessSurprised(Kind.PAUSED_WRITES_FOR_NOTHING, replica + " could not take over from " + primary);
    }

    void beforeRaisingEpoch(Valkey valkey) {
        checkSlotsAreFree(valkey, valkey.self.slots);
        forbid(
                world.clients
                        .primaryOf(valkey.shard())
                        .filter(not(valkey::equals))
                        .isPresent(),
                Kind.MADE_SECOND_OWNER,
                valkey + " outbids its successor");
        forbid(
                world.migrations.involve(valkey.shard()),
                Kind.DISTURBED_A_MIGRATION,
                valkey + " may outbid the shard that its slots are moving to");
    }

    void beforePromoting(Valkey heir) {
        // Clients are meant to call it again.
        handOvers.remove(heir.pod);
        checkSlotsAreFree(heir, heir.conf.primary().slots);
        checkHeir(heir);
    }

    void beforeAssigning(Valkey heir, Slots slots) {
        checkSlotsAreFree(heir, slots);
        if (!heir.self.ownsSlots()) {
            checkHeir(heir);
        }
        // Keys in a slot that nobody owned are out of reach once another shard has it. Only status can tell where they
        // are.
        for (int shard = 0; shard < Spec.MOST_SHARDS; shard++) {
            if (shard != heir.shard()) {
                Writes stranded = world.clients.keysIn(slots, world.clients.owedBy(shard));
                Slots recorded = world.kube
                        .lastSeen
                        .getOrDefault(shard, Shard.LastSeen.NEVER)
                        .slots();
                forbid(
                        !world.clients.keysIn(recorded, stranded).isEmpty(),
                        Kind.PASSED_OVER_BETTER_COPY,
                        heir + " gets slots whose keys are in shard " + shard);
                world.clients.lose(shard, stranded);
            }
        }
    }

    private void checkSlotsAreFree(Valkey heir, Slots slots) {
        for (int shard = 0; shard < Spec.MOST_SHARDS; shard++) {
            int other = shard;
            forbid(
                    other != heir.shard()
                            && Copies.identities(world)
                                    .anyMatch(conf -> world.clients.isOwner(other, conf)
                                            && givenUpFiles.stream().noneMatch(files -> files.conf == conf)
                                            && givenUp.stream().noneMatch(it -> it.conf == conf)
                                            && !conf.self.slots.within(slots).isEmpty()),
                    Kind.MADE_SECOND_OWNER,
                    heir + " gets slots of shard " + other);
        }
    }

    private void checkHeir(Valkey heir) {
        int shard = heir.shard();
        Predicate<Valkey> counts = not(givenUp::contains);
        forbid(
                world.clients
                        .primaryOf(shard)
                        .filter(counts)
                        .filter(it -> !world.spec.replicated || !world.unclustered.isCutOff(it))
                        .filter(this::isInEvidence)
                        .isPresent(),
                Kind.MADE_SECOND_OWNER,
                heir + " replaces a primary that still runs");
        Writes elsewhere = isLastWord(heir)
                ? Copies.inMemory(world, shard, counts.and(Valkey::hasLiveCopy))
                : Copies.inMemory(world, shard, counts)
                        .plus(
                                approved.contains(shard)
                                        ? Writes.NONE
                                        : Copies.onVolumesBeside(world, heir.pod.id, givenUpFiles));
        checkNothingBetter(heir, heir.writes, elsewhere);
        forbid(
                heir.writes.isEmpty()
                        && !heir.hasLiveCopy()
                        && !world.clients.owedBy(shard).isEmpty()
                        && !world.kube
                                .lastSeen
                                .getOrDefault(shard, Shard.LastSeen.NEVER)
                                .slots()
                                .isEmpty()
                        && world.kube.losses.stream().noneMatch(loss -> loss.shard() == shard),
                Kind.HID_A_LOSS,
                heir + " serves the shard empty, and status does not say so");
    }

    // A crash may cost what had not been sent. So may a primary's volume that stays closed for the whole node timeout.
    private boolean isLastWord(Valkey heir) {
        NodeEntry primary = heir.conf.primary();
        boolean savedAll = world.kube.volumes.values().stream()
                .map(volume -> volume.directory)
                .anyMatch(files ->
                        world.clients.isOwner(heir.shard(), files.conf) && files.dump != null && files.dump.complete());
        boolean timedOut = primary != null
                && world.running.stream()
                        .map(other -> other.conf.peers.get(primary.id))
                        .anyMatch(entry -> entry != null && entry.isFailing(world.now));
        if (world.spec.replicated) {
            // With no bus, only a pass can see that a link has broken before its primary.
            long unheard = world.now - (heir.link == Replication.Link.UP ? heir.fedAt : heir.unlinkedAt);
            return heir.linkedSinceStart
                    && heir.pod.record.get(Annotation.ROLE).isPresent()
                    && ((unheard < 3000 && !savedAll) || unheard >= 20_000);
        }
        return heir.hasLiveCopy() && !heir.hasFallenBehind() && (!savedAll || timedOut);
    }

    private boolean isInEvidence(Valkey primary) {
        return !primary.writes.isEmpty()
                && (Copies.hasPod(world, primary)
                        || world.running.stream()
                                .filter(other -> other.answers() && Copies.hasPod(world, other))
                                .map(other -> other.conf.peers.get(primary.self.id))
                                .anyMatch(entry -> entry != null && entry.connected && entry.ownsSlots()));
    }

    void afterReleasing(Pod pod) {
        Valkey held = pod.valkey;
        int shard = pod.id.shard();
        if (held != null
                && !held.listening
                && pod.signal().word().equals(held.runId)
                && world.clients.isOwner(shard, held.conf)) {
            Writes elsewhere = Copies.inMemory(world, shard, not(givenUp::contains))
                    .plus(approved.contains(shard) ? Writes.NONE : Copies.onVolumesBeside(world, pod.id, givenUpFiles));
            checkNothingBetter(held, pod.directory.saved(), elsewhere);
        }
    }

    private void checkNothingBetter(Valkey heir, Writes has, Writes elsewhere) {
        Writes dropped = elsewhere.within(world.clients.owedBy(heir.shard())).minus(has);
        forbid(
                !dropped.isEmpty(),
                Kind.PASSED_OVER_BETTER_COPY,
                heir + " lacks " + dropped.count() + " writes that still exist");
    }

    private boolean isExcused() {
        return world.surprises != surprisesAtRead;
    }

    private void forbid(boolean harm, Kind kind, String message) {
        if (harm && !isExcused()) {
            throw new Violation(kind, message);
        }
    }
}
