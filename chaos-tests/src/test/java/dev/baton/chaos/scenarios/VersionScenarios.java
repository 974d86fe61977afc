package dev.baton.chaos.scenarios;

import static org.assertj.core.api.Assertions.assertThat;

import dev.baton.chaos.harness.Member;
import dev.baton.chaos.harness.TestCluster;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Going back to a release that lacks a command or a setting. */
class VersionScenarios {
    private static final String NEWER = "valkey/valkey:9.1.0";
    private static final String OLDER = "valkey/valkey:9.0.3";

    @RegisterExtension
    static final Stage stage = new Stage();

    @Test
    void aReplicaThatFailedToApplyAWriteTakesNoHandOver() {
        // With volumes, so that the replica could resume from a snapshot that lacks those writes.
        TestCluster cluster =
                stage.fresh("{shards: 1, replicas: 1, image: '%s', persistence: {size: 1Gi}}".formatted(NEWER));
        Member primary = cluster.primary(0);
        Member replica = cluster.replica(0);
        String uid = primary.uid();
        List<String> replies;

        try (ClientLoop loop = new ClientLoop(primary, round -> "MSETEX 1 key:" + round + " value EX 3600")) {
            cluster.edit("{image: '%s'}".formatted(OLDER));
            assertThat(cluster.awaitStalled("ReplicaDiverged")).contains(replica.pod(), "failed to apply");
            assertThat(cluster.primary(0)).isEqualTo(primary);

            cluster.edit("{image: '%s'}".formatted(NEWER));
            cluster.awaitReady();
            replies = loop.finish();
        }

        assertThat(primary.uid()).isEqualTo(uid);
        assertThat(replies).containsOnly("1");
        assertThat(primary.call("DBSIZE")).as("keys").isEqualTo(String.valueOf(replies.size()));
        Keys.awaitCopied(cluster, 0);
    }

    @Test
    void removingASettingThatTheOlderReleaseLacksHeals() {
        TestCluster cluster = stage.fresh("{shards: 1, replicas: 1, image: '%s'}".formatted(NEWER));
        Keys.FEW.write(cluster);
        cluster.edit("{config: {cluster-config-save-behavior: best-effort}}");
        cluster.awaitReady();

        cluster.edit("{image: '%s'}".formatted(OLDER));
        assertThat(cluster.awaitStalled("PodStuck")).contains("cluster-config-save-behavior");
        cluster.edit("{config: {cluster-config-save-behavior: null}}");
        cluster.awaitReady();

        assertThat(cluster.members())
                .extracting(member -> member.info("valkey_version"))
                .containsOnly("9.0.3");
        Keys.FEW.assertKept(cluster);
    }
}
