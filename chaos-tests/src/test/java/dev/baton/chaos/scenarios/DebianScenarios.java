package dev.baton.chaos.scenarios;

import static dev.baton.chaos.backend.Faults.Signal.KILL;
import static dev.baton.chaos.scenarios.RollChecks.assertRolledSafely;
import static org.assertj.core.api.Assertions.assertThat;

import dev.baton.chaos.harness.Member;
import dev.baton.chaos.harness.TestCluster;
import java.time.Instant;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The pod scripts on dash and coreutils, as the official images have them, and on Valkey 8. */
class DebianScenarios {
    @RegisterExtension
    static final Stage stage = new Stage();

    @ParameterizedTest(name = "Valkey {0} on Debian")
    @ValueSource(strings = {"8.0", "8.1", "9.1"})
    void aRollADeletedPrimaryAndACrash(String series) {
        TestCluster cluster = stage.fresh("{shards: 1, replicas: 1, image: '%s'}".formatted(stage.debianImage(series)));
        assertThat(cluster.primary(0).info("valkey_version")).startsWith(series + ".");
        Run run = stage.underWrites(cluster);

        cluster.edit("{restartedAt: now}");
        cluster.awaitReady();
        assertRolledSafely(run);

        Member heir = cluster.replica(0);
        run.disturb(() -> cluster.primary(0).resource().delete());
        run.awaitHealed();
        assertThat(cluster.primary(0)).isEqualTo(heir);

        run.disturb(() -> heir.signal(KILL));
        Instant crashed = Instant.now();
        run.awaitHealed();

        // Only what was acknowledged as it crashed is excused, so this judges the roll and the deletion too.
        run.assertKeptKeys(crashed, 0);
        assertThat(cluster.replica(0)).isEqualTo(heir);
    }
}
