package dev.baton.controller.plan.query;

import static java.util.function.Predicate.not;

import dev.baton.controller.model.Snapshot;
import dev.baton.controller.model.desired.Revision;
import dev.baton.controller.model.member.Member;
import dev.baton.controller.plan.action.Action.Migrate;

/**
 * In Valkey 9, I/O threads garble an atomic migration under writes. So primaries stop theirs while slots move.
 * One whose image lacks libgcc would crash if it did, and sends its slots key by key instead, which is much slower.
 */
final class IoThreads {
    private IoThreads() {}

    static boolean canBeStopped(Snapshot snapshot, Member member) {
        return areConfigured(snapshot, member)
                && member.serverIs(up -> !up.isReplica() && up.access().canStopThreads());
    }

    static Migrate.Method methodFrom(Snapshot snapshot, Member source) {
        return areConfigured(snapshot, source)
                        && source.serverIs(up -> !up.access().canStopThreads())
                ? Migrate.Method.KEY_BY_KEY
                : Migrate.Method.ATOMIC;
    }

    private static boolean areConfigured(Snapshot snapshot, Member member) {
        return snapshot.revisionOf(member)
                .flatMap(Revision::ioThreads)
                .filter(not("1"::equals))
                .isPresent();
    }
}
