package dev.baton.chaos.scenarios;

import static org.assertj.core.api.Assertions.assertThat;

import dev.baton.chaos.harness.Member;
import dev.baton.chaos.harness.TestCluster;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What a server writes as it stops, and reads back as it starts. */
class SaveScenarios {
    private static final String SPEC = "{shards: 1, replicas: 1, persistence: {size: 1Gi}}";

    @RegisterExtension
    static final Stage stage = new Stage();

    @ParameterizedTest(name = "transactions with default {0}")
    @CsvSource(delimiter = '|', textBlock = """
            off        | enabled: false
            restricted | commands: {allow: [ping]}
            """)
    void transactionsAreReplayedWhateverDefaultMayDo(String state, String rules) {
        String spec = """
                {shards: 1, replicas: 0, persistence: {size: 1Gi}, config: {appendonly: yes},
                 users: [{name: default, %s}, {name: admin, commands: {allow: ['@all']}, keys: {readWrite: ['*']}}]}""".formatted(rules);
        Login admin = new Login("admin", "theirs");
        Keys later = new Keys("later", 200, 16);
        TestCluster cluster = stage.unborn("c");
        cluster.putSecret("c-users", Map.of("default", "mine", admin.user(), admin.password()));
        cluster.create(spec);
        cluster.awaitReady();
        Member only = cluster.primary(0);
        String rights = admin.call(only, "ACL", "GETUSER", "default");
        Runnable assertDefaultUnchanged = () -> {
            assertThat(admin.call(only, "ACL", "GETUSER", "default"))
                    .as("default, %s", state)
                    .isEqualTo(rights);
            assertThat(only.attempt("mine", "DBSIZE").ok())
                    .as("default may read")
                    .isFalse();
        };

        Keys.FEW.write(cluster, admin);
        Lifecycle.restartBy(only, () -> only.resource().delete());
        Keys.FEW.assertKept(cluster, admin);
        assertDefaultUnchanged.run();

        later.write(cluster, admin);
        Lifecycle.recreate(cluster, spec);
        Keys.FEW.assertKept(cluster, admin);
        later.assertKept(cluster, admin);
        assertDefaultUnchanged.run();
    }

    @Test
    void aDeletedClusterSavesBeforeItWaits() {
        // A short grace period stands in for a long save, which a wait that came first would leave no time for.
        String spec = "{shards: 1, replicas: 1, persistence: {size: 1Gi}, terminationGracePeriodSeconds: 20}";
        TestCluster cluster = stage.fresh(spec);
        fillToSaveIn(Duration.ofSeconds(11), cluster);

        Lifecycle.recreate(cluster, spec);

        Keys.FEW.assertKept(cluster);
    }

    @Test
    void everyPodGetsTheNoticeOfASpotNode() {
        TestCluster cluster = stage.shared(SPEC);
        List<Member> members = cluster.members();
        fillToSaveIn(Duration.ofSeconds(8), cluster);
        List<String> uids = Lifecycle.podUids(cluster);

        Lifecycle.restartBy(
                cluster.primary(0),
                () -> members.forEach(
                        member -> member.resource().withGracePeriod(15).delete()));

        assertThat(Lifecycle.podUids(cluster)).doesNotContainAnyElementsOf(uids);
        Keys.FEW.assertKept(cluster);
    }

    @Test
    void theGracePeriodFitsTheVolume() {
        assertThat(stage.shared(SPEC).pods())
                .isNotEmpty()
                .allSatisfy(pod -> assertThat(pod.getSpec().getTerminationGracePeriodSeconds())
                        .isGreaterThan(60));
    }

    private static void fillToSaveIn(Duration time, TestCluster cluster) {
        Keys.FEW.write(cluster);
        Keys.awaitCopied(cluster, 0);
        cluster.members().forEach(member -> Keys.FEW.slowSnapshots(member, time));
    }
}
