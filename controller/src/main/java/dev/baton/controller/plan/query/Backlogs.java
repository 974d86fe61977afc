package dev.baton.controller.plan.query;

import dev.baton.controller.model.Timings;
import dev.baton.controller.model.desired.Settings;
import dev.baton.controller.model.member.Annotation;
import dev.baton.controller.model.member.Member;
import dev.baton.controller.model.server.Replication;
import dev.baton.controller.model.server.Server;
import dev.baton.controller.model.topology.Shard;
import java.util.Map;

/** A replica that restarts in place resumes with no full sync only if its primary has kept all that it missed. */
public final class Backlogs {
    private static final long MOST_ADDED = 1L << 30;

    private Backlogs() {}

    /** What the primary needs meanwhile; nothing if its backlog will last. */
    public static Settings forRestart(Member primary) {
        Server.Usage usage = primary.answer().usage();
        long bytes = Math.min(needed(usage), widest(usage));
        return bytes > usage.backlog().bytes()
                ? new Settings(Map.of("repl-backlog-size", String.valueOf(bytes)))
                : Settings.NONE;
    }

    /** Whether this replica may need a full sync after all. An append-only file does not say where to resume. */
    static boolean mayNotResume(Member replica, Member primary) {
        Server.Usage usage = primary.answer().usage();
        return needed(usage) > widest(usage)
                || replica.serverIs(up -> up.usage().appendOnly());
    }

    private static long needed(Server.Usage usage) {
        long seconds = Timings.RESTART_IN_PLACE.toSeconds() + 2 * usage.dataBytes() / Timings.SAVED_PER_SECOND;
        return seconds * usage.backlog().bytesPerSecond();
    }

    // A backlog counts toward maxmemory, so it takes only room that no key needs yet.
    private static long widest(Server.Usage usage) {
        long free = usage.maxBytes() == 0 ? MOST_ADDED : (usage.maxBytes() - usage.usedBytes()) / 2;
        return usage.backlog().bytes() + Math.clamp(free, 0, MOST_ADDED);
    }

    /** Whether a primary may have those settings, and still needs them. */
    static boolean isWidened(Shard shard, Member member) {
        return member.settings().id().isEmpty()
                && shard.isPrimary(member)
                && shard.membersBeside(member).stream()
                        .anyMatch(other -> other.has(Annotation.RESTART)
                                && other.trouble().isEmpty()
                                && !other.serverIs(Server.Up::hasLiveCopy)
                                && !other.serverIs(up -> up.replication().link() == Replication.Link.SYNCING));
    }
}
