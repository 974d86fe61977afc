package dev.baton.controller.plan.steps.roll;

import static org.assertj.core.api.Assertions.assertThat;

import dev.baton.api.Rollout;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** In 2026, Berlin skips 02:00-03:00 on Sunday 29 March, and has that hour twice on Sunday 25 October. */
class WindowsTest {
    @ParameterizedTest(name = "{0}")
    @CsvSource(delimiter = '|', textBlock = """
            opens on the minute         | FRIDAY | 22:00 | 02:00 | UTC           | 2026-01-02T22:00:00Z |
            not a second before         | FRIDAY | 22:00 | 02:00 | UTC           | 2026-01-02T21:59:59Z | 2026-01-02T22:00:00Z
            stays open past midnight    | FRIDAY | 22:00 | 02:00 | UTC           | 2026-01-03T01:59:59Z |
            then closes for a week      | FRIDAY | 22:00 | 02:00 | UTC           | 2026-01-03T02:00:00Z | 2026-01-09T22:00:00Z
            its day is the day it opens | FRIDAY | 22:00 | 02:00 | UTC           | 2026-01-02T01:00:00Z | 2026-01-02T22:00:00Z
            equal ends are a whole day  | FRIDAY | 00:00 | 00:00 | UTC           | 2026-01-02T23:59:00Z |
            no days is every day        |        | 01:00 | 02:00 | UTC           | 2026-01-02T03:00:00Z | 2026-01-03T01:00:00Z
            the day is the zone's       | FRIDAY | 01:00 | 05:00 | Asia/Tokyo    | 2026-01-01T17:00:00Z |
            summer time opens earlier   |        | 04:00 | 05:00 | Europe/Berlin | 2026-03-28T12:00:00Z | 2026-03-29T02:00:00Z
            a short night ends early    | SUNDAY | 01:00 | 04:00 | Europe/Berlin | 2026-03-29T02:00:00Z | 2026-04-04T23:00:00Z
            a long night ends late      | SUNDAY | 01:00 | 04:00 | Europe/Berlin | 2026-10-25T02:59:00Z |
            a skipped start comes later | SUNDAY | 02:30 | 05:00 | Europe/Berlin | 2026-03-29T00:00:00Z | 2026-03-29T01:30:00Z
            a skipped window is no date | SUNDAY | 02:00 | 03:00 | Europe/Berlin | 2026-03-29T00:00:00Z | 2026-04-05T00:00:00Z
            """)
    void saysWhenItNextOpens(
            String name, Rollout.Day day, String start, String end, String zone, Instant now, Instant opening) {
        var window = new Rollout.Window(Stream.ofNullable(day).toList(), start, end, zone);

        assertThat(Windows.nextOpening(List.of(window), now)).as(name).isEqualTo(Optional.ofNullable(opening));
    }

    @Test
    void ofSeveralWindowsTheNearestCounts() {
        List<Rollout.Window> windows = List.of(
                new Rollout.Window(List.of(), "20:00", "21:00", "UTC"),
                new Rollout.Window(List.of(), "08:00", "09:00", "UTC"));

        assertThat(Windows.nextOpening(windows, Instant.parse("2026-01-01T07:00:00Z")))
                .contains(Instant.parse("2026-01-01T08:00:00Z"));
        assertThat(Windows.nextOpening(windows, Instant.parse("2026-01-01T08:30:00Z")))
                .isEmpty();
    }
}
