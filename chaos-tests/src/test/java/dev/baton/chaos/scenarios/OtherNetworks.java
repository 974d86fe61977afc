package dev.baton.chaos.scenarios;

import static dev.baton.chaos.scenarios.RollChecks.assertRolledSafely;
import static org.assertj.core.api.Assertions.assertThat;

import dev.baton.chaos.backend.Faults;
import dev.baton.chaos.harness.TestCluster;
import dev.baton.chaos.harness.WorkloadPod;
import java.time.Instant;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What {@code make networks} runs, in a sandbox with IPv6 alone and another cluster domain. */
class OtherNetworks {

    @RegisterExtension
    static final Stage stage = new Stage();

    // With TLS, servers announce names, which must resolve.
    @ParameterizedTest(name = "IPv6, TLS {0}")
    @ValueSource(booleans = {false, true})
    void itFormsRollsAndRepairs(boolean tls) {
        TestCluster cluster = stage.unborn("c");
        new Authority().offer(cluster, "*." + cluster.namespace() + ".svc");
        cluster.create("{shards: 2, replicas: 1%s}"
                .formatted(tls ? ", networking: {tls: {certificates: {server: {secretName: tls}}}}" : ""));
        cluster.awaitReady();
        assertThat(cluster.primary(0).ip()).contains(":");
        assertThat(cluster.primary(0).shell("cat /etc/resolv.conf")).doesNotContain("cluster.local");
        Run roll = stage.underWrites(cluster, WorkloadPod.Clients.WITH_DEFAULT_CLIENTS);

        cluster.edit("{restartedAt: now}");
        cluster.awaitReady();
        roll.assertNothingLost();
        roll.assertDefaultClientsSawNoError();
        assertRolledSafely(roll);

        Run repair = stage.underWrites(cluster);
        repair.disturb(() -> cluster.primary(0).signal(Faults.Signal.KILL));
        Instant killed = Instant.now();
        repair.awaitHealed();
        repair.assertKeptKeys(killed, 0);
    }
}
