package dev.baton.controller.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.baton.controller.fixture.Specs;
import dev.baton.controller.model.desired.Desired;
import dev.baton.controller.model.desired.Limits;
import dev.baton.controller.model.desired.Revisions;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class ForecastTest {
    static List<Path> examples() throws IOException {
        try (Stream<Path> files = Files.list(Specs.MANIFESTS.resolve("examples"))) {
            return files.sorted().toList();
        }
    }

    @ParameterizedTest
    @MethodSource("examples")
    void aNewClusterGetsAllItsMembersAndNothingElse(Path example) {
        Desired desired = Specs.desired(Specs.in(example));

        Forecast.Result result = forNewCluster(desired, desired.revision().serverLimits());

        assertThat(result.steps())
                .extracting(Forecast.Step::kind)
                .hasSize(desired.shards() * desired.membersPerShard())
                .containsOnly(Forecast.Kind.ADD);
        assertThat(result.refused()).isEmpty();
    }

    @Test
    void aLimitThatKubernetesAddsCounts() {
        Desired desired = Specs.desired(Specs.of("config: {maxmemory: 1gb}"));

        assertThat(forNewCluster(desired, new Limits(OptionalLong.of(128 << 20), OptionalLong.empty()))
                        .refused())
                .singleElement()
                .asString()
                .contains("maxmemory is 1gb", "128 MiB");
    }

    private static Forecast.Result forNewCluster(Desired desired, Limits limits) {
        String id = desired.revision().id();
        return new Forecast(
                        Specs.CLUSTER,
                        Instant.EPOCH.plusSeconds(3600),
                        new Revisions(id, Map.of(), Map.of(), Map.of(), Optional.empty()),
                        Map.of(),
                        Set.of(),
                        List.of(),
                        Map.of(),
                        Map.of(id, limits),
                        Map.of())
                .run(desired);
    }
}
