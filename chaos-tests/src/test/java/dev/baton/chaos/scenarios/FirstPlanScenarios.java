package dev.baton.chaos.scenarios;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** {@code kubectl baton plan} for a cluster that does not exist yet. */
class FirstPlanScenarios {
    @RegisterExtension
    static final Stage stage = new Stage();

    @ParameterizedTest(name = "plan of {0}")
    @MethodSource("dev.baton.chaos.scenarios.ExampleScenarios#examples")
    void everyExampleHasAPlan(String example, @TempDir Path directory) {
        stage.needsSandbox();

        Shell.Result plan =
                new Plans(directory, stage.unborn(example)).of(Path.of("manifests/examples", example + ".yaml"));

        assertThat(plan.exitCode()).as(plan.output()).isZero();
        assertThat(plan.output()).contains("adding " + example + "-valkey-0-0");
    }
}
