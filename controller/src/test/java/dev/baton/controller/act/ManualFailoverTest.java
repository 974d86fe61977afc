package dev.baton.controller.act;

import static dev.baton.controller.fixture.LocalCluster.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.baton.acl.Command;
import dev.baton.acl.Credentials;
import dev.baton.controller.fixture.Exit;
import dev.baton.controller.fixture.LocalCluster;
import dev.baton.controller.fixture.LocalPod;
import dev.baton.controller.fixture.Rendered;
import dev.baton.controller.fixture.Specs;
import dev.baton.controller.render.PodSecret;
import dev.baton.controller.valkey.Connection;
import dev.baton.controller.valkey.Connections;
import dev.baton.controller.valkey.ValkeyException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.LocalDateTime;
import java.time.format.DateTimeFormatter;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.CompletableFuture;
import java.util.regex.Pattern;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;

/** Whoever starts a hand-over, no replica can be elected at a moment when its primary is about to take writes again. */
@Execution(ExecutionMode.CONCURRENT)
class ManualFailoverTest {
    private static final String TIMEOUT = "cluster-manual-failover-timeout";
    private static final Pattern TIMED_OUT = Pattern.compile("\\d+:[MS] (.*) # Manual failover timed out");
    private static final Pattern REQUESTED = Pattern.compile("\\d+:M (.*) \\* Manual failover requested by replica");
    private static final DateTimeFormatter LOG_TIME =
            DateTimeFormatter.ofPattern("dd MMM yyyy HH:mm:ss.SSS", Locale.ENGLISH);

    private final Connections connections = new Connections(cluster -> {});
    private LocalCluster cluster;
    private LocalPod primary;
    private LocalPod replica;
    private LocalPod voter;

    @BeforeEach
    void formTwoShards(@TempDir Path directory) {
        cluster = new LocalCluster(directory);
        PodSecret secret = Rendered.podSecret(Credentials.generate(""));
        primary = cluster.blank(Specs.of(""), secret);
        voter = cluster.blank(Specs.of(""), secret);
        primary.call("cluster", "addslotsrange", "0", "16382");
        voter.call("cluster", "addslots", "16383");
        voter.meet(primary);
        primary.awaitReady();
        replica = cluster.replicaOf(primary);
        String id = primary.call("cluster", "myid");
        eventually(
                () -> assertThat(voter.data().resolve("nodes.conf")).content().contains(" slave " + id));
        // As an operator would leave it, if it died during the hand-over before.
        primary.call("config", "set", TIMEOUT, "2000");
    }

    @AfterEach
    void stop() {
        connections.close();
        cluster.close();
    }

    @Test
    void theOperatorsReplicaGivesUpFirst() throws ValkeyException {
        voter.signal("STOP");

        failover().start();

        assertThePauseOutlastedTheElection();
        assertThat(replica.config(TIMEOUT)).isEqualTo("5000");
    }

    @Test
    void theStopScriptsReplicaGivesUpFirst() {
        voter.signal("STOP");

        whileTheStopScriptRuns(this::assertThePauseOutlastedTheElection);

        assertThat(replica.config(TIMEOUT)).isEqualTo("5000");
    }

    @Test
    void theStopScriptsReplicaGivesUpFirstWhenThePrimaryLacksTheSetting() {
        primary.call("config", "set", TIMEOUT, "5000");
        passOffAsValkey80(primary);
        voter.signal("STOP");

        whileTheStopScriptRuns(this::assertThePauseOutlastedTheElection);
    }

    @Test
    void theStopScriptHandsOverToAReplicaThatLacksTheSetting() {
        passOffAsValkey80(replica);

        whileTheStopScriptRuns(
                () -> eventually(() -> assertThat(replica.call("role")).startsWith("master")));
    }

    @Test
    void afterAFailedHandOverTheStopScriptLetsTheOperatorTryFirst() throws ValkeyException {
        voter.signal("STOP");
        failover().start();

        whileTheStopScriptRuns(() -> {
            // The operator's second attempt is due 2 s after the pause.
            assertThat(Duration.between(loggedAt(primary, TIMED_OUT, 0), loggedAt(primary, REQUESTED, 1)))
                    .isGreaterThan(Duration.ofMillis(2900));
        });
    }

    @Test
    void theStopScriptStartsNoFailoverWithoutItsTimeout() {
        replica.call("acl", "setuser", "_pod", "-config|set");

        whileTheStopScriptRuns(() -> {
            // Both settings of one attempt, between which the failover would have come.
            eventually(() -> assertThat(replica.call("info", "stats")).containsPattern("acl_access_denied_cmd:[2-9]"));
            assertThat(replica.log()).doesNotContain("Manual failover");
        });
    }

    @Test
    void aRefusalIsReportedAndLeavesTheDefaultTimeout() {
        replica.call("acl", "setuser", "_operator", "-cluster|failover");

        assertThatThrownBy(() -> failover().start()).hasMessageContaining("NOPERM");
        assertThat(replica.config(TIMEOUT)).isEqualTo("5000");
    }

    @Test
    void aRefusalNamesTheServerThatGaveIt() {
        primary.call("acl", "setuser", "_maintainer", "-config|set");

        assertThatThrownBy(() -> failover().start())
                .isInstanceOfSatisfying(
                        ValkeyException.class,
                        e -> assertThat(e.pod()).isEqualTo(primary.endpoint().pod()));
    }

    private void whileTheStopScriptRuns(Runnable check) {
        CompletableFuture<Exit> stopping = primary.begin("stop.sh");
        try {
            check.run();
        } finally {
            // The script would go on trying for as long as its server answers.
            primary.kill();
        }
        assertThat(stopping.join().code()).isZero();
    }

    // No such server is at hand. To the primary's scripts this one gives that version, and does not know the setting.
    private void passOffAsValkey80(LocalPod pod) {
        primary.standIn("valkey-cli", """
                case "$*" in
                  *"-h %1$s "* | *"-h %2$s "*)
                    case "$*" in
                      *"info server") printf '# Server\\r\\nvalkey_version:8.0.4\\r\\n' && exit ;;
                      *%3$s*) echo 'ERR Unknown option' >&2 && exit 1 ;;
                    esac
                    ;;
                esac
                exec "$VALKEY_BIN/valkey-cli" "$@"
                """.formatted(pod.endpoint().ip(), pod.address(), TIMEOUT));
    }

    private ManualFailover failover() {
        return new ManualFailover(side(primary), side(replica));
    }

    private ManualFailover.Side side(LocalPod pod) {
        Connection connection = connections
                .to("c", List.of(primary.endpoint(), replica.endpoint()))
                .get(pod.endpoint().pod());
        eventually(() -> assertThatCode(connection::open).doesNotThrowAnyException());
        connection.allowEdition(Command.latestEdition());
        return new ManualFailover.Side(connection, pod.call("cluster", "myid"));
    }

    // With equal timeouts the two are at most a tenth of a second apart.
    private void assertThePauseOutlastedTheElection() {
        assertThat(Duration.between(loggedAt(replica, TIMED_OUT, 0), loggedAt(primary, TIMED_OUT, 0)))
                .isGreaterThan(Duration.ofSeconds(1));
    }

    private static LocalDateTime loggedAt(LocalPod pod, Pattern line, int occurrence) {
        eventually(
                () -> assertThat(line.matcher(pod.log()).results()).as(pod::log).hasSizeGreaterThan(occurrence));
        return LocalDateTime.parse(
                line.matcher(pod.log()).results().toList().get(occurrence).group(1), LOG_TIME);
    }
}
