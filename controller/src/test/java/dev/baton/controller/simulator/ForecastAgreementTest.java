package dev.baton.controller.simulator;

import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;

import dev.baton.api.ValkeyClusterStatus;
import dev.baton.controller.cli.Forecast;
import dev.baton.controller.model.Snapshot;
import dev.baton.controller.model.member.Member;
import dev.baton.controller.model.member.MemberId;
import dev.baton.controller.plan.Planner;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.LongStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** {@code baton plan} runs the planner in a much simpler world. This holds that world to the simulator's. */
class ForecastAgreementTest {

    static LongStream seeds() {
        return LongStream.range(0, 100);
    }

    @ParameterizedTest
    @MethodSource("seeds")
    void anEditDoesWhatItsForecastSays(long seed) {
        Simulation simulation = new Simulation(seed, new Planner());
        World world = simulation.world;
        simulation.converge();
        world.spec.editHarmlessly();
        // Hand-overs also follow from where the scheduler puts pods, which no forecast knows.
        List<String> forecast = forecast(new Observer(world).observe(() -> {}, 0)).steps().stream()
                .filter(step -> step.kind() != Forecast.Kind.HAND_OVER)
                .map(Forecast.Step::description)
                .toList();
        int before = world.trace().size();

        simulation.converge();

        assertThat(world.trace().stream()
                        .skip(before)
                        .map(line -> line.replaceFirst(".*?baton: ", ""))
                        .filter(line -> line.matches("(adding|restarting|resizing|retiring) c-.*|moving slots .*"))
                        .distinct())
                .containsExactlyInAnyOrderElementsOf(forecast);
    }

    private static Forecast.Result forecast(Snapshot now) {
        Map<MemberId, String> pods = now.members().collect(toMap(Member::id, Member::revision));
        List<ValkeyClusterStatus.Shard> shards = now.primaries()
                .map(it -> new ValkeyClusterStatus.Shard(
                        it.shard(), now.shardOf(it).slots().toString(), it.toString(), null, null, List.of()))
                .toList();
        return new Forecast(
                        now.cluster(), now.now(), now.revisions(), pods, Set.of(), shards, Map.of(), Map.of(), Map.of())
                .run(now.desired());
    }
}
