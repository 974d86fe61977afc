package dev.baton.chaos.scenarios;

import static java.util.function.Predicate.not;
import static org.assertj.core.api.Assertions.assertThat;

import dev.baton.api.ConditionType;
import dev.baton.api.ValkeyClusterStatus;
import dev.baton.chaos.backend.Faults;
import dev.baton.chaos.harness.Evidence;
import dev.baton.chaos.harness.Member;
import dev.baton.chaos.harness.PodState;
import dev.baton.chaos.harness.Recorder;
import dev.baton.chaos.harness.Story;
import dev.baton.chaos.harness.TestCluster;
import dev.baton.chaos.harness.Waiting;
import dev.baton.chaos.harness.WorkloadPod;
import dev.baton.chaos.harness.WorkloadPod.Clients;
import dev.baton.chaos.workload.LedgerReport;
import dev.baton.chaos.workload.Outcome;
import dev.baton.chaos.workload.WitnessReport;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.awaitility.core.ThrowingRunnable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A cluster under writes, with its story being recorded. */
final class Run implements AutoCloseable {

    private static final Logger LOG = LoggerFactory.getLogger(Run.class);

    // A replica on the same network trails its primary by far less.
    private static final Duration UNSENT = Duration.ofMillis(250);

    private final String scenario;
    private final TestCluster cluster;
    private final WorkloadPod workload;
    private final Recorder recorder;
    private final Clients clients;
    private List<String> plantedRefusals = List.of();
    private boolean signInsMayFail;
    private Instant disturbed = Instant.now();
    private Predicate<LedgerReport.LostWrite> duringAFreeze = write -> false;
    private int statusesBefore;
    private Duration timeToHeal;
    private Outcome outcome;
    private Story witnessed;

    Run(String scenario, TestCluster cluster, Clients clients, Map<String, String> variables) {
        this.scenario = scenario;
        this.cluster = cluster;
        this.clients = clients;
        workload = WorkloadPod.start(cluster, clients, variables);
        recorder = new Recorder(cluster, line -> LOG.debug("{}: {}", scenario, line));
    }

    TestCluster cluster() {
        return cluster;
    }

    Story story() {
        return recorder.story();
    }

    void awaitWrites(int count) {
        workload.awaitWrites(count);
    }

    WorkloadPod workload() {
        return workload;
    }

    /** Starts the clock for the time to heal, and for the writes that a crash may cost. */
    void disturb(Runnable fault) {
        statusesBefore = recorder.story().statuses().size();
        disturbed = Instant.now();
        fault.run();
    }

    /** A primary may lose what it acknowledges as it freezes or wakes. In between, only its successor answers. */
    void freeze(Member member, Duration time) {
        member.signal(Faults.Signal.STOP);
        long from = Instant.now().plus(UNSENT).toEpochMilli();
        holdFor(time, () -> assertThat(member.resource().get()).isNotNull());
        long until = Instant.now().toEpochMilli();
        duringAFreeze = write -> write.acknowledgedAtMillis() > from && write.acknowledgedAtMillis() < until;
        member.signal(Faults.Signal.CONT);
    }

    /** Waits until Baton has noticed the disturbance, and then until a pass that began after all of it says Ready. */
    void awaitHealed() {
        Waiting.upTo(Duration.ofMinutes(1), "Baton to notice")
                .until(() -> recorder.soFar().statuses().stream()
                        .skip(statusesBefore)
                        .anyMatch(status -> !RollChecks.isTrue(status, ConditionType.READY)));
        cluster.outdateStatus();
        awaitReady();
    }

    void awaitReady() {
        cluster.awaitReady();
        timeToHeal = Duration.between(disturbed, Instant.now());
    }

    /** Lets time pass in which Baton must not act, checking all along that it has not. */
    void holdFor(Duration time, ThrowingRunnable check) {
        Waiting.upTo(time.plusSeconds(20), "nothing to change")
                .during(time)
                .failFast(check)
                .until(() -> true);
    }

    /** Waits until this many of the original pods have been deleted. */
    void awaitRestarts(int count) {
        Waiting.upTo(Duration.ofMinutes(2), count + " pods to be restarted")
                .until(() -> recorder.soFar().removed().size() >= count);
    }

    /** The messages of the events with this reason, once there are at least that many. Events trail the status. */
    List<String> awaitEvents(String reason, int count) {
        return awaitEvents(reason, count, Duration.ofSeconds(10));
    }

    List<String> awaitEvents(String reason, int count, Duration patience) {
        return Waiting.upTo(patience, count + " " + reason + " events")
                .until(() -> recorder.soFar().messages(reason), messages -> messages.size() >= count);
    }

    /** Ends the writes, the first time that it is called. */
    Outcome finish() {
        if (outcome == null) {
            // A client may first trip over a change on its next call.
            workload.awaitWrites(200);
            witnessed = story();
            outcome = workload.finish();
            LOG.info("{}: {}", scenario, outcome.ledger().summary());
            outcome.applications().forEach(application -> LOG.info("{}: {}", scenario, application.summary()));
        }
        return outcome;
    }

    void assertNothingLost() {
        assertLostOnly(write -> false);
    }

    /** Allows only what these shards' primaries acknowledged as they crashed, and so may never have sent on. */
    void assertKeptKeys(Instant crashedBy, int... shards) {
        long from = disturbed.minus(UNSENT).toEpochMilli();
        long until = crashedBy.plus(UNSENT).toEpochMilli();
        assertLostOnly(write -> !write.unreadable()
                && !duringAFreeze.test(write)
                && write.acknowledgedAtMillis() >= from
                && write.acknowledgedAtMillis() <= until
                && Stream.concat(Stream.of(witnessed.before()), witnessed.statuses().stream())
                        .flatMap(status -> status.shards().stream())
                        .anyMatch(shard -> IntStream.of(shards).anyMatch(index -> index == shard.index())
                                && owns(shard, write.slot())));
        assertThat(cluster.status().dataLosses()).isEqualTo(witnessed.before().dataLosses());
    }

    private void assertLostOnly(Predicate<LedgerReport.LostWrite> allowed) {
        LedgerReport ledger = finish().ledger();
        assertThat(ledger.lost().stream().filter(not(allowed)))
                .as("lost writes")
                .isEmpty();
        assertThat(ledger.ranOut()).as("the writes ended before the scenario").isFalse();
        assertThat(witnessed.before().shards())
                .as("shards that took writes")
                .isNotEmpty()
                .allMatch(shard -> ledger.slotsWritten().stream().anyMatch(slot -> owns(shard, slot)));
    }

    void assertLedgerSawNoError() {
        assertThat(finish().ledger().errors()).as("writes that failed").isZero();
    }

    void assertDefaultClientsSawNoError() {
        assertThat(finish().applications()).hasSize(4).allSatisfy(application -> {
            assertThat(application.firstErrors()).as(application.name()).isEmpty();
            assertThat(application.succeeded()).as(application.name()).isPositive();
        });
    }

    /** The scenario took this command from the operator, so the witness must report it, and nothing else. */
    void expectRefusalOf(String command) {
        plantedRefusals = List.of("_operator " + command);
    }

    /** The scenario makes a server turn a system user away, as a stranger or a replaced password does. */
    void expectFailedSignIns() {
        signInsMayFail = true;
    }

    /** The figures for the table, if the writes were brought to an end. */
    Optional<Scoreboard.Row> figures() {
        return Optional.ofNullable(outcome).map(it -> new Scoreboard.Row(it.ledger(), Optional.ofNullable(timeToHeal)));
    }

    boolean witnessesAcl() {
        return clients.witnessesAcl();
    }

    void assertAclHeld() {
        WitnessReport witness = finish().witness();
        assertThat(witness.refusalsOfSystemUsers().stream()
                        .filter(refusal -> !(signInsMayFail
                                && (refusal.reason().equals("auth")
                                        || refusal.username().startsWith("_replication-"))))
                        .map(refusal -> refusal.username() + " " + refusal.object())
                        // The sandbox's exporter is too old to be told not to ask.
                        .filter(not("_exporter slowlog|get"::equals))
                        .distinct())
                .as("what servers refused to system users: %s", witness.refusalsOfSystemUsers())
                .containsExactlyElementsOf(plantedRefusals);
        if (!witness.refusalsOfSystemUsers().isEmpty()) {
            // The next scenario on this cluster would find what this one planted.
            cluster.members().forEach(member -> member.call("ACL", "LOG", "RESET"));
        }

        List<PodState> served = Stream.concat(witnessed.originals().stream(), witnessed.pods().stream())
                .filter(PodState::serving)
                .toList();
        assertThat(served).isNotEmpty();
        for (String ip : served.stream().map(PodState::ip).distinct().toList()) {
            long processes = served.stream()
                    .filter(pod -> pod.ip().equals(ip))
                    .map(pod -> pod.uid() + "/" + pod.restarts())
                    .distinct()
                    .count();
            assertThat(witness.servers().stream()
                            .filter(server -> server.podIp().equals(ip)))
                    .as("the servers at %s that the witness saw", ip)
                    .hasSizeGreaterThanOrEqualTo((int) processes);
        }
    }

    /** Whether the slot is in the shard's ranges, such as {@code 0-99,200}. */
    static boolean owns(ValkeyClusterStatus.Shard shard, int slot) {
        return Stream.of(shard.slots().split(","))
                .filter(not(String::isEmpty))
                .map(range -> range.strip().split("-"))
                .anyMatch(ends -> Integer.parseInt(ends[0]) <= slot && slot <= Integer.parseInt(ends[ends.length - 1]));
    }

    void saveStory(Evidence evidence) {
        evidence.save(recorder.soFar());
    }

    @Override
    public void close() {
        recorder.close();
        workload.delete();
    }
}
