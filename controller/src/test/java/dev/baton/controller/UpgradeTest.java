package dev.baton.controller;

import static org.assertj.core.api.Assertions.assertThat;

import dev.baton.controller.fixture.Specs;
import dev.baton.controller.model.ClusterId;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** What running pods depend on. If a new operator computed any of it differently, it would restart or split them. */
class UpgradeTest {
    @Test
    void everyExampleKeepsItsRevision() throws IOException {
        try (Stream<Path> examples = Files.list(Specs.MANIFESTS.resolve("examples"))) {
            assertThat(examples.sorted()
                            .map(file -> file.getFileName() + " "
                                    + Specs.desired(Specs.asReleased(file))
                                            .revision()
                                            .id()))
                    .containsExactly(
                            "backup.yaml 546a7c3ce6",
                            "basic.yaml 5886e128d5",
                            "config.yaml 6a4ec63522",
                            "exporter.yaml ea2a6ec311",
                            "placement.yaml be6350f3d8",
                            "rollout.yaml 546a7c3ce6",
                            "tls.yaml ed01ee9e98",
                            "users.yaml 546a7c3ce6",
                            "volumes.yaml c1ab2eaf4f");
        }
    }

    @Test
    void aClusterKeepsItsBusPortEvenIfItIsCreatedAgain() {
        assertThat(new ClusterId("shop", "c", "uid").busPort()).isEqualTo(27512);
        assertThat(new ClusterId("shop", "c", "another-uid").busPort()).isEqualTo(27512);
        assertThat(new ClusterId("other", "c", "uid").busPort()).isEqualTo(26022);
    }
}
