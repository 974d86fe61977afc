package dev.baton.controller.act;

import dev.baton.acl.Command;
import dev.baton.controller.model.Timings;
import dev.baton.controller.valkey.Connection;
import dev.baton.controller.valkey.Request;
import dev.baton.controller.valkey.ValkeyException;
import java.time.Duration;

/**
 * A plain {@code CLUSTER FAILOVER} in which the replica gives up well before the primary resumes writes.
 *
 * <p>Each side goes by its own {@code cluster-manual-failover-timeout}. If the two are equal, a replica can be elected at
 * the last moment, and the primary acknowledges writes until it hears of that. Those are lost. The stop script does the
 * same as this class.
 */
record ManualFailover(Side primary, Side replica) {

    record Side(Connection operator, String nodeId) {
        private Connection maintainer() throws ValkeyException {
            return operator.asMaintainer(nodeId);
        }
    }

    void start() throws ValkeyException {
        // An operator that died below may have left this server with the short timeout, when it was a replica.
        setTimeout(primary.maintainer(), Timings.PRIMARY_PAUSES);
        Connection maintainer = replica.maintainer();
        setTimeout(maintainer, Timings.REPLICA_TRIES);
        try {
            replica.operator().send(Request.of(Command.CLUSTER_FAILOVER));
        } finally {
            restore(maintainer);
        }
    }

    // The replica has read its deadline by now. A failure here must not pass for a failover that never began.
    private static void restore(Connection maintainer) {
        try {
            setTimeout(maintainer, Timings.PRIMARY_PAUSES);
        } catch (ValkeyException e) {
            // The next hand-over sets it.
        }
    }

    private static void setTimeout(Connection maintainer, Duration timeout) throws ValkeyException {
        try {
            maintainer.send(Request.of(
                    Command.CONFIG_SET, "cluster-manual-failover-timeout", String.valueOf(timeout.toMillis())));
        } catch (ValkeyException e) {
            // Valkey 8.0 lacks the setting.
            if (!e.reply().startsWith("ERR Unknown option")) {
                throw e;
            }
        }
    }
}
