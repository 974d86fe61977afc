package dev.baton.controller.render;

import static org.assertj.core.api.Assertions.assertThat;

import dev.baton.controller.fixture.Texts;
import dev.baton.controller.model.AppliedSettings;
import dev.baton.controller.model.Arrival;
import dev.baton.controller.model.HandOverRecord;
import dev.baton.controller.model.Settings;
import dev.baton.controller.model.SyncBaseline;
import dev.baton.controller.model.Trial;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.PodBuilder;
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

class NoteTest {
    @Property(seed = "1")
    void aHandOverIsReadAsItWasWritten(@ForAll("handOvers") HandOverRecord record) {
        assertThat(read(Note.write(record))).contains(record);
    }

    @Test
    void anArrivalIsReadAsItWasWritten() {
        for (Arrival arrival :
                List.of(new Arrival("0a1b", Optional.empty()), new Arrival("0a1b", Optional.of("uid")))) {
            assertThat(Note.readArrival(Note.write(arrival))).isEqualTo(arrival);
        }
    }

    @Property(seed = "1")
    void appliedSettingsAreReadAsTheyWereWritten(@ForAll("errors") String error) {
        Settings settings = new Settings(Map.of("save", "", "hz", "1"));

        for (AppliedSettings applied : List.of(
                AppliedSettings.NONE,
                AppliedSettings.NONE.aboutToTake(settings),
                AppliedSettings.NONE.taken("run", settings))) {
            assertThat(Note.readSettings(Note.write(applied))).isEqualTo(applied);
            // A running pod's note may go on with a rejection.
            assertThat(Note.readSettings(Note.write(applied) + ";0a1b;" + error))
                    .isEqualTo(applied);
        }
    }

    @Property(seed = "1")
    void aTrialIsReadAsItWasWritten(@ForAll("errors") String error) {
        Trial begun = new Trial("0a1b", "c-valkey-0-1", "run", Instant.EPOCH, 2, Optional.empty());

        for (Trial trial : List.of(begun, begun.rejectedWith(error))) {
            assertThat(Note.readTrial(Note.write(trial))).isEqualTo(trial);
        }
    }

    @Test
    void aSyncBaselineAndNamesAreReadAsTheyWereWritten() {
        SyncBaseline baseline = new SyncBaseline("run@0", 3, 1L << 40);

        assertThat(Note.readSyncBaseline(Note.write(baseline))).isEqualTo(baseline);
        assertThat(Note.readNames(Note.writeNames(List.of("b", "example.com/a"))))
                .containsOnly("b", "example.com/a");
        assertThat(Note.readNames(Note.writeNames(List.of()))).isEmpty();
    }

    @Provide
    Arbitrary<String> errors() {
        return Texts.any();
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
        Pod pod = new PodBuilder()
                .withNewMetadata()
                .addToAnnotations(Note.HAND_OVER.key(), text)
                .endMetadata()
                .build();
        return Note.HAND_OVER.on(pod, Note::readHandOver);
    }
}
