package dev.baton.chaos.scenarios;

import static dev.baton.chaos.backend.Faults.Signal.KILL;

import dev.baton.api.ValkeyClusterStatus;
import dev.baton.chaos.harness.Member;
import dev.baton.chaos.harness.PodState;
import dev.baton.chaos.harness.TestCluster;
import dev.baton.chaos.harness.Waiting;
import io.fabric8.kubernetes.api.model.Service;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Locale;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Seeded rounds of one change and one fault, at a random moment, on clusters that carry over from round to round. */
class RandomMix {
    private static final Logger LOG = LoggerFactory.getLogger(RandomMix.class);
    private static final List<String> SPECS = List.of(
            "{shards: 3, replicas: 1}", "{shards: 2, replicas: 1, persistence: {size: 1Gi, reclaimPolicy: Delete}}");

    @RegisterExtension
    static final Stage stage = new Stage();

    enum Change {
        NO_CHANGE(""),
        ROLL("{rollout: {strategy: InPlace}, restartedAt: 'round %d'}"),
        SURGE("{rollout: {strategy: Surge}, restartedAt: 'round %d'}"),
        TWO_SHARDS("{shards: 2}"),
        THREE_SHARDS("{shards: 3}"),
        LIVE_CONFIG("{config: {maxmemory: %d00mb}}"),
        NEW_PASSWORDS("{systemPasswordsRotatedAt: 'round %d'}");

        private final String edit;

        Change(String edit) {
            this.edit = edit;
        }
    }

    enum Fault {
        KILL_A_SERVER,
        DESTROY_A_POD,
        DESTROY_A_POD_AND_ITS_VOLUME,
        FREEZE_A_SERVER,
        DELETE_A_POD,
        EVICT_A_POD,
        DELETE_A_SERVICE,
        KILL_THE_OPERATOR
    }

    record Round(int number, String spec, Change change, Fault fault, long seed) {
        @Override
        public String toString() {
            return "round %d %s %s".formatted(number, change, fault).toLowerCase(Locale.ROOT);
        }
    }

    static Stream<Round> rounds() {
        long minutes = Long.getLong("minutes", 1);
        Instant end = Instant.now().plus(Duration.ofMinutes(minutes));
        long seed = Long.getLong("seed", System.nanoTime() % 1_000_000);
        LOG.info("SEED={} repeats these rounds", seed);
        Random random = new Random(seed);
        return Stream.iterate(1, number -> Instant.now().isBefore(end), number -> number + 1)
                // Rounds that fail or are skipped at once would otherwise run by the million.
                .limit(minutes * 20)
                .map(number -> new Round(
                        number,
                        pick(random, SPECS),
                        pick(random, List.of(Change.values())),
                        pick(random, List.of(Fault.values())),
                        random.nextLong()));
    }

    @ParameterizedTest(name = "{0}")
    @MethodSource("rounds")
    void round(Round round) {
        if (!List.of(Fault.DELETE_A_POD, Fault.EVICT_A_POD, Fault.DELETE_A_SERVICE)
                .contains(round.fault())) {
            stage.needsSandbox();
        }
        Random random = new Random(round.seed());
        TestCluster cluster = stage.shared(round.spec());
        Run run = stage.underWrites(cluster);
        if (round.change() != Change.NO_CHANGE) {
            cluster.edit(round.change().edit.formatted(round.number()));
            run.awaitWrites(
                    random.nextInt(round.change() == Change.ROLL || round.change() == Change.SURGE ? 2500 : 1000));
        }
        int shard = random.nextInt(2);
        Member victim = victim(cluster, shard, random.nextBoolean());
        LOG.info("{}: {}", round, victim.pod());

        run.disturb(() -> inflict(round.fault(), victim, run));
        Instant over = Instant.now();
        if (round.fault() == Fault.KILL_THE_OPERATOR || !cluster.isReady()) {
            run.awaitReady();
        } else {
            run.awaitHealed();
        }

        switch (round.fault()) {
            case KILL_A_SERVER, DESTROY_A_POD, DESTROY_A_POD_AND_ITS_VOLUME, FREEZE_A_SERVER ->
                run.assertKeptKeys(over, shard);
            default -> run.assertNothingLost();
        }
    }

    /**
     * A member of a shard that has two copies. A crash of the only copy
     * loses its data by design, and would hide a loss that Baton could have prevented.
     */
    private static Member victim(TestCluster cluster, int shard, boolean primary) {
        ValkeyClusterStatus.Shard whole = Waiting.upTo(Duration.ofMinutes(3), "shard " + shard + " to have two copies")
                .until(
                        () -> cluster.shard(shard),
                        it -> it.primary() != null && !it.replicas().isEmpty() && hasNoPodGoing(cluster, shard));
        return cluster.member(primary ? whole.primary() : whole.replicas().getFirst());
    }

    private static boolean hasNoPodGoing(TestCluster cluster, int shard) {
        return cluster.pods().stream()
                .map(PodState::of)
                .filter(pod -> pod.shard() == shard)
                .allMatch(PodState::serving);
    }

    private static void inflict(Fault fault, Member victim, Run run) {
        switch (fault) {
            case KILL_A_SERVER -> victim.signal(KILL);
            case DESTROY_A_POD -> Harm.destroy(victim);
            case DESTROY_A_POD_AND_ITS_VOLUME -> {
                Harm.deleteVolume(victim);
                Harm.destroy(victim);
            }
            case FREEZE_A_SERVER -> run.freeze(victim, Duration.ofSeconds(12));
            case DELETE_A_POD -> victim.resource().delete();
            case EVICT_A_POD -> Harm.evict(victim);
            case DELETE_A_SERVICE -> Harm.delete(victim.cluster(), Service.class, victim.pod());
            case KILL_THE_OPERATOR -> stage.operator().kill(stage.faults());
        }
    }

    private static <T> T pick(Random random, List<T> choices) {
        return choices.get(random.nextInt(choices.size()));
    }
}
