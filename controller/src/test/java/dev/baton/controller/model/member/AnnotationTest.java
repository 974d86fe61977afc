package dev.baton.controller.model.member;

import static org.assertj.core.api.Assertions.assertThat;

import dev.baton.api.ValkeyClusterStatus;
import dev.baton.controller.fixture.Texts;
import dev.baton.controller.model.desired.Settings;
import dev.baton.controller.model.desired.Trial;
import dev.baton.controller.model.server.Slots;
import dev.baton.controller.model.topology.History;
import dev.baton.controller.model.topology.Shard;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.Combinators;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class AnnotationTest {
    @Property(seed = "1")
    void aHandOverIsReadAsItWasWritten(@ForAll("handOvers") HandOverRecord record) {
        assertThat(read(record.toString())).contains(record);
    }

    @Test
    void anArrivalIsReadAsItWasWritten() {
        for (PendingStart pendingStart :
                List.of(new PendingStart("0a1b", Optional.empty()), new PendingStart("0a1b", Optional.of("uid")))) {
            assertThat(PendingStart.parse(pendingStart.toString())).isEqualTo(pendingStart);
        }
    }

    @Property(seed = "1")
    void appliedSettingsAreReadAsTheyWereWritten(@ForAll("errors") String error) {
        Settings settings = new Settings(Map.of("save", "", "hz", "1"));

        for (AppliedSettings applied : List.of(
                AppliedSettings.NONE,
                AppliedSettings.NONE.aboutToTake(settings),
                AppliedSettings.NONE.taken("run", settings))) {
            assertThat(AppliedSettings.parse(applied.toString())).isEqualTo(applied);
            // A running pod's note may go on with a rejection.
            assertThat(AppliedSettings.parse(applied.toString() + ";0a1b;" + error))
                    .isEqualTo(applied);
        }
    }

    @Property(seed = "1")
    void aTrialIsReadAsItWasWritten(@ForAll("errors") String error) {
        Trial begun = new Trial("0a1b", "c-valkey-0-1", "run", Instant.EPOCH, 2, Optional.empty());

        for (Trial trial : List.of(begun, begun.rejectedWith(error))) {
            assertThat(Trial.parse(trial.toString())).isEqualTo(trial);
        }
    }

    @Test
    void aSyncBaselineAndNamesAreReadAsTheyWereWritten() {
        SyncBaseline baseline = new SyncBaseline("run@0", 3, 1L << 40);

        assertThat(SyncBaseline.parse(baseline.toString())).isEqualTo(baseline);
        assertThat(Annotation.names(Annotation.list(List.of("b", "example.com/a"))))
                .containsOnly("b", "example.com/a");
        assertThat(Annotation.names(Annotation.list(List.of()))).isEmpty();
    }

    @Provide
    Arbitrary<String> errors() {
        return Texts.any();
    }

    @Test
    void theFormatOfAHistoryIsFixed() {
        String text = "shard;0;0-9,20;run;7;abc\nshard;1;;\nloss;0;0-9;earlier;1970-01-01T00:00:00Z";
        History history = new History(
                Map.of(
                        0,
                        new Shard.LastSeen(
                                Slots.parse("0-9,20"), Optional.of("run"), Optional.of(new Shard.Term(7, "abc"))),
                        1,
                        Shard.LastSeen.NEVER),
                List.of(new ValkeyClusterStatus.DataLoss("1970-01-01T00:00:00Z", 0, "0-9", 10, "earlier")));

        assertThat(History.parse(text)).isEqualTo(history).hasToString(text);
        assertThat(Annotation.HISTORY.in(Map.of(Annotation.HISTORY.key(), "{}")))
                .isEmpty();
    }

    // A later operator must read what this one wrote.
    @Test
    void theFormatOfAHandOverIsFixed() {
        assertThat(read("7 1970-01-01T00:00:00Z 2 5@1970-01-01T00:00:09Z ERR no"))
                .contains(new HandOverRecord(7, Instant.EPOCH, 2, Optional.of("ERR no"), Optional.empty())
                        .withRedirects(5, Instant.ofEpochSecond(9)));
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "7", "7 yesterday 2 -", "x 1970-01-01T00:00:00Z 2 -", "7 1970-01-01T00:00:00Z 2 5@"})
    void aGarbledNoteCountsAsAbsent(String text) {
        assertThat(read(text)).isEmpty();
    }

    @Provide
    Arbitrary<HandOverRecord> handOvers() {
        Arbitrary<Long> counts = Arbitraries.longs().greaterOrEqual(0);
        Arbitrary<Instant> times = counts.map(Instant.EPOCH::plusNanos);
        return Combinators.combine(
                        counts,
                        times,
                        Arbitraries.integers().greaterOrEqual(0),
                        Texts.any().optional(),
                        Combinators.combine(counts, times)
                                .as(HandOverRecord.Redirects::new)
                                .optional())
                .as(HandOverRecord::new);
    }

    private static Optional<HandOverRecord> read(String text) {
        return Annotation.HAND_OVER.in(Map.of(Annotation.HAND_OVER.key(), text));
    }
}
