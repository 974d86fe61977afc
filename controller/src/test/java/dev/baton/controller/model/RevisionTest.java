package dev.baton.controller.model;

import static org.assertj.core.api.Assertions.assertThat;

import dev.baton.api.Scheduling;
import dev.baton.controller.model.desired.PodOptions;
import dev.baton.controller.model.desired.Revision;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** An id that changes would restart every pod of every cluster when the operator is upgraded. */
class RevisionTest {
    private static final Revision PLAIN = withConfig(Map.of());

    @Test
    void keepsTheIdOfAPlainSpec() {
        assertThat(PLAIN.id()).isEqualTo("546a7c3ce6");
    }

    @Test
    void keepsTheIdOfASpecWithFieldsOfEveryKind() {
        var usual = Scheduling.Spread.DEFAULT;
        var required =
                new Scheduling.Spread(new Scheduling.Rule(Scheduling.Mode.REQUIRED), usual.primaries(), usual.pods());
        Revision full = new Revision(
                "valkey/valkey:9.1.0",
                List.of("registry"),
                Map.of("cpu", "1"),
                Map.of("memory", "2Gi"),
                Map.of("save", List.of("60 1", "10 100")),
                true,
                new Scheduling(
                        Map.of("disk", "ssd"),
                        null,
                        null,
                        null,
                        "high",
                        new Scheduling.Node(required),
                        Scheduling.DEFAULT.zone()),
                new PodOptions(true, null, List.of(), List.of(), List.of(), Map.of("team", "a"), null, "valkey", 90),
                "2026-01-01T00:00:00Z");

        assertThat(full.id()).isEqualTo("5f7f3afccf");
    }

    @Test
    void tellsOneValueFromTwo() {
        assertThat(withConfig(Map.of("save", List.of("60 1"))).id())
                .isNotEqualTo(withConfig(Map.of("save", List.of("60", "1"))).id());
    }

    @Test
    void namesTheFieldsThatChanged() {
        assertThat(withConfig(Map.of("io-threads", List.of("2"))).changesFrom(PLAIN))
                .containsExactly("config.io-threads");
    }

    private static Revision withConfig(Map<String, List<String>> config) {
        return new Revision(
                "valkey/valkey:9.1.0",
                List.of(),
                Map.of(),
                Map.of(),
                config,
                false,
                Scheduling.DEFAULT,
                PodOptions.DEFAULT,
                "");
    }
}
