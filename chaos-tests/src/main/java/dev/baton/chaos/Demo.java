package dev.baton.chaos;

import dev.baton.chaos.harness.Evidence;
import dev.baton.chaos.harness.Notice;
import dev.baton.chaos.harness.Recorder;
import dev.baton.chaos.harness.TestCluster;
import dev.baton.chaos.harness.Testbed;
import dev.baton.chaos.harness.WorkloadPod;
import dev.baton.chaos.harness.WorkloadPod.Clients;
import dev.baton.chaos.workload.LedgerReport;

/** {@code make demo}: rolls a cluster under writes, and exits with 1 if any acknowledged write is lost. */
public final class Demo {

    private long clockStart = System.nanoTime();

    private Demo() {}

    public static void main(String[] args) {
        System.exit(new Demo().run() ? 0 : 1);
    }

    private boolean run() {
        say("Installing the operator");
        try (Testbed testbed = Testbed.open();
                TestCluster cluster = testbed.newCluster("demo")) {
            boolean keptAll = false;
            try {
                keptAll = roll(cluster).lost().isEmpty();
                return keptAll;
            } finally {
                if (!keptAll) {
                    say("Failed. Logs are in " + new Evidence(testbed.client(), "demo").save(cluster));
                }
            }
        }
    }

    private LedgerReport roll(TestCluster cluster) {
        say("Creating a cluster of 3 shards with 1 replica each");
        cluster.create("{shards: 3, replicas: 1}");
        cluster.awaitReady();
        say("Ready. Starting to write to it");
        WorkloadPod workload = WorkloadPod.start(cluster, Clients.LEDGER_ONLY);

        System.out.println();
        clockStart = System.nanoTime();
        double rollSeconds;
        int replaced;
        try (Recorder recorder = new Recorder(cluster, this::tell)) {
            say("Setting config.io-threads to 2, which restarts every server");
            cluster.edit("{config: {io-threads: 2}}");
            cluster.awaitReady();
            rollSeconds = seconds();
            replaced = recorder.story().removed().size();
        }
        say("Ready. Reading every acknowledged write back");
        LedgerReport ledger = workload.finish().ledger();

        System.out.printf(
                "%nRestarted %d servers in %.1f s%n"
                        + "  writes acknowledged  %d%n"
                        + "  writes lost          %d%n"
                        + "  longest stall        %d ms%n"
                        + "  client errors        %d%n",
                replaced,
                rollSeconds,
                ledger.acknowledged(),
                ledger.lost().size(),
                ledger.longestStallMillis(),
                ledger.failed() + ledger.unknown());
        return ledger;
    }

    private void tell(Notice event) {
        if (!event.reason().equals("PrimaryDeferred")) {
            say(event.message().replace("demo-valkey-", ""));
        }
    }

    private double seconds() {
        return (System.nanoTime() - clockStart) / 1e9;
    }

    private void say(String text) {
        System.out.println("%5.1f s  %s".formatted(seconds(), text));
    }
}
