package dev.baton.controller.simulator;

import static dev.baton.controller.fixture.LocalCluster.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.baton.acl.Credentials;
import dev.baton.controller.fixture.LocalCluster;
import dev.baton.controller.fixture.LocalPod;
import dev.baton.controller.fixture.Rendered;
import dev.baton.controller.fixture.Specs;
import dev.baton.controller.model.member.StartSignal;
import dev.baton.controller.model.server.ClusterNode;
import dev.baton.controller.model.server.Slots;
import dev.baton.controller.simulator.StartScript.Outcome;
import dev.baton.controller.simulator.StartScript.Signal;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** One table of cases, for the real start script and for the simulator's model of it. */
@Execution(ExecutionMode.CONCURRENT)
class StartScriptTest {
    @ParameterizedTest
    @CsvSource(textBlock = """
            # was primary, expects replicas, sees a successor, signal, outcome
            false, true,  false, NONE,                      STARTS_AS_IT_WAS
            false, true,  false, REPORT,                    STARTS_AS_IT_WAS
            true,  false, false, NONE,                      STARTS_AS_IT_WAS
            true,  true,  false, NONE,                      WAITS
            true,  true,  true,  NONE,                      STARTS_AS_A_REPLICA
            true,  true,  true,  REPORT,                    STARTS_AS_A_REPLICA
            true,  true,  false, REPORT,                    REPORTS
            true,  true,  false, RELEASE_OF_AN_EARLIER_RUN, REPORTS
            true,  true,  false, RELEASE,                   STARTS_AS_IT_WAS
            true,  true,  false, RELEASE_AS_REPLICA,        STARTS_AS_A_REPLICA
            """)
    void bothEndAlike(
            boolean wasPrimary,
            boolean expectsReplicas,
            boolean seesSuccessor,
            Signal signal,
            Outcome outcome,
            @TempDir Path directory) {
        assertThat(StartScript.outcome(wasPrimary, expectsReplicas, seesSuccessor, signal))
                .isEqualTo(outcome);

        try (LocalCluster cluster = new LocalCluster(directory)) {
            LocalPod primary = cluster.primary(
                    Specs.of(expectsReplicas ? "" : "replicas: 0"), Rendered.podSecret(Credentials.generate("")));
            LocalPod replica = expectsReplicas ? cluster.replicaOf(primary) : primary;
            LocalPod pod = wasPrimary ? primary : replica;
            String replicaId = replica.call("cluster", "myid");
            pod.kill();
            if (seesSuccessor) {
                replica.call("cluster", "failover", "takeover");
            }
            pod.start();
            pod.deliver(
                    "pod/released-run",
                    switch (signal) {
                        case NONE -> "";
                        case REPORT -> StartSignal.REPORT.word();
                        case RELEASE_OF_AN_EARLIER_RUN -> "0123456789abcdef";
                        case RELEASE -> pod.report().token();
                        case RELEASE_AS_REPLICA ->
                            new StartSignal(
                                            pod.report().token(),
                                            Optional.of(new ClusterNode(
                                                    replicaId,
                                                    "",
                                                    ClusterNode.Role.PRIMARY,
                                                    Optional.empty(),
                                                    9,
                                                    Slots.ALL,
                                                    ClusterNode.Contact.DISCONNECTED)))
                                    .toString();
                    });

            switch (outcome) {
                case STARTS_AS_IT_WAS ->
                    eventually(() -> assertThat(pod.call("cluster", "nodes"))
                            .contains(wasPrimary ? "myself,master" : "myself,slave"));
                // The log shows that it began as one, and did not have to be told by its peers.
                case STARTS_AS_A_REPLICA ->
                    eventually(() -> assertThat(pod.log())
                            .contains("starting as a replica of " + replicaId, "Connecting to PRIMARY"));
                case REPORTS -> eventually(() -> assertThat(pod.currentReport()).isPresent());
                case WAITS -> {
                    eventually(() -> assertThat(pod.log()).contains("waits for a successor"));
                    await().during(Duration.ofSeconds(2))
                            .atMost(Duration.ofMinutes(1))
                            .until(() -> pod.attempt("ping").output().contains("Connection refused"));
                    assertThat(replica.call("role")).startsWith("slave");
                }
            }
        }
    }

    @Test
    void aSuccessorThatIsRememberedInAnotherShardIsFollowedInThisOne(@TempDir Path directory) throws IOException {
        try (LocalCluster cluster = new LocalCluster(directory)) {
            LocalPod primary = cluster.primary(Specs.of(""), Rendered.podSecret(Credentials.generate("")));
            LocalPod replica = cluster.replicaOf(primary);
            String shard = primary.call("cluster", "myshardid");
            String successor = replica.call("cluster", "myid");
            primary.kill();
            replica.kill();
            Path map = primary.data().resolve("nodes.conf");
            Files.writeString(
                    map,
                    Files.readString(map)
                            .replaceFirst("(" + successor + " .*shard-id=)" + shard, "$1" + "f".repeat(40)));
            assertThat(map).content().contains("f".repeat(40));

            primary.start();
            primary.deliver("pod/released-run", primary.report().token() + " " + successor + " 9 0-16383");

            eventually(() -> assertThat(primary.call("cluster", "nodes")).contains("myself,slave " + successor));
            assertThat(primary.call("cluster", "myshardid")).isEqualTo(shard);
        }
    }
}
