package dev.baton.controller.plan.steps.roll;

import dev.baton.api.Rollout;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalTime;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;

/** The hours in which restarts may begin. */
final class Windows {
    private Windows() {}

    /** When the next window opens; empty if one is open now, or there are none. */
    static Optional<Instant> nextOpening(List<Rollout.Window> windows, Instant now) {
        List<Instant> openings = new ArrayList<>();
        for (Rollout.Window window : windows) {
            ZoneId zone = ZoneId.of(window.timeZone());
            LocalTime start = LocalTime.parse(window.start());
            LocalTime end = LocalTime.parse(window.end());
            LocalDate today = LocalDate.ofInstant(now, zone);
            // Yesterday's may still be open.
            for (LocalDate day : today.minusDays(1)
                    .datesUntil(today.plusDays(15))
                    .filter(day -> opensOn(window, day))
                    .toList()) {
                Instant opens = day.atTime(start).atZone(zone).toInstant();
                Instant closes = day.plusDays(end.isAfter(start) ? 0 : 1)
                        .atTime(end)
                        .atZone(zone)
                        .toInstant();
                // The change to summer time can leave nothing of a window.
                if (opens.isAfter(now) && closes.isAfter(opens)) {
                    openings.add(opens);
                } else if (!opens.isAfter(now) && closes.isAfter(now)) {
                    return Optional.empty();
                }
            }
        }
        return openings.stream().min(Comparator.naturalOrder());
    }

    private static boolean opensOn(Rollout.Window window, LocalDate day) {
        return window.days().isEmpty()
                || window.days().stream()
                        .anyMatch(it -> it.name().equals(day.getDayOfWeek().name()));
    }
}
