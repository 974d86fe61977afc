package dev.baton.controller.model.backup;

import static java.util.function.Predicate.not;

import com.cronutils.model.CronType;
import com.cronutils.model.definition.CronDefinitionBuilder;
import com.cronutils.model.time.ExecutionTime;
import com.cronutils.parser.CronParser;
import dev.baton.api.BackupPolicy;
import java.time.Instant;
import java.time.ZoneId;
import java.time.ZonedDateTime;
import java.util.Map;
import java.util.Optional;

/** When backups are due. */
public final class Schedule {
    private static final CronParser PARSER = new CronParser(CronDefinitionBuilder.instanceDefinitionFor(CronType.UNIX));
    private static final Map<String, String> NICKNAMES = Map.of(
            "@hourly",
            "0 * * * *",
            "@daily",
            "0 0 * * *",
            "@midnight",
            "0 0 * * *",
            "@weekly",
            "0 0 * * 0",
            "@monthly",
            "0 0 1 * *",
            "@yearly",
            "0 0 1 1 *",
            "@annually",
            "0 0 1 1 *");

    private final ExecutionTime times;
    private final ZoneId zone;

    /** Takes what a CronJob does, and throws {@link IllegalArgumentException} for anything else. */
    public Schedule(String cron, ZoneId zone) {
        String fields = NICKNAMES.getOrDefault(cron.strip(), cron).replace('?', '*');
        times = ExecutionTime.forCron(PARSER.parse(fields).validate());
        this.zone = zone;
    }

    public static Optional<Schedule> of(BackupPolicy policy) {
        return Optional.ofNullable(policy.schedule())
                .filter(not(String::isBlank))
                .map(cron -> new Schedule(cron, ZoneId.of(policy.timeZone())));
    }

    /** Empty for a day that never comes, such as 30 February. */
    public Optional<Instant> firstAfter(Instant time) {
        return times.nextExecution(time.atZone(zone)).map(ZonedDateTime::toInstant);
    }
}
