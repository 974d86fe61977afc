package dev.baton.controller.runtime;

import static java.util.Objects.requireNonNullElse;

import dev.baton.controller.model.Timings;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.extended.leaderelection.LeaderCallbacks;
import io.fabric8.kubernetes.client.extended.leaderelection.LeaderElectionConfigBuilder;
import io.fabric8.kubernetes.client.extended.leaderelection.resourcelock.LeaderElectionRecord;
import io.fabric8.kubernetes.client.extended.leaderelection.resourcelock.LeaseLock;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Stands for election again and again, so an operator that loses its lease, as in an outage of the API server, waits
 * and does not exit. A leader stops acting five seconds before any other can take the lease.
 */
final class Leadership implements BooleanSupplier, AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Leadership.class);

    private final KubernetesClient client;
    private volatile long renewedNanos;
    private volatile boolean leading;
    private volatile boolean closed;
    private volatile CompletableFuture<?> term = CompletableFuture.completedFuture(null);

    Leadership(KubernetesClient client) {
        this.client = client;
    }

    @SuppressWarnings("FutureReturnValueIgnored") // However a term ends, the next one follows.
    void stand(String lease) {
        term = client.leaderElector()
                .withConfig(new LeaderElectionConfigBuilder()
                        .withName(lease)
                        .withLock(new TimedLock(lease))
                        .withLeaseDuration(Timings.LEASE)
                        .withRenewDeadline(Timings.LEASE_RENEWAL)
                        .withRetryPeriod(Timings.LEASE_RETRY)
                        .withReleaseOnCancel(true)
                        .withLeaderCallbacks(new LeaderCallbacks(() -> become(true), () -> become(false), other -> {}))
                        .build())
                .build()
                .start();
        term.whenCompleteAsync(
                (result, failure) -> {
                    if (!closed) {
                        stand(lease);
                    }
                },
                CompletableFuture.delayedExecutor(Timings.LEASE_RETRY.toSeconds(), TimeUnit.SECONDS));
    }

    private void become(boolean leader) {
        if (leading != leader) {
            leading = leader;
            LOG.info(leader ? "leading" : "standing by");
        }
    }

    @Override
    public boolean getAsBoolean() {
        return leading && System.nanoTime() - renewedNanos < Timings.LEASE_RENEWAL.toNanos();
    }

    /**
     * The elector looks at its deadline only between requests, so one that hangs would keep it leading for too long.
     */
    private final class TimedLock extends LeaseLock {
        // A new identity for each term, so that the end of one cannot release the lease of the next.
        TimedLock(String lease) {
            super(
                    requireNonNullElse(client.getNamespace(), "default"),
                    lease,
                    requireNonNullElse(System.getenv("HOSTNAME"), "baton") + "_" + UUID.randomUUID());
        }

        @Override
        public synchronized void create(KubernetesClient api, LeaderElectionRecord record) {
            renew(record, () -> super.create(api, record));
        }

        @Override
        public synchronized void update(KubernetesClient api, LeaderElectionRecord record) {
            renew(record, () -> super.update(api, record));
        }

        private void renew(LeaderElectionRecord record, Runnable write) {
            long sent = System.nanoTime();
            write.run();
            if (identity().equals(record.getHolderIdentity())) {
                renewedNanos = sent;
            }
        }
    }

    /** Gives the lease up, so that a successor need not wait for it to expire. */
    @Override
    public void close() {
        closed = true;
        leading = false;
        term.cancel(true);
    }
}
