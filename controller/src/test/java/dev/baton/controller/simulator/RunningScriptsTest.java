package dev.baton.controller.simulator;

import static org.assertj.core.api.Assertions.assertThat;

import dev.baton.acl.Credentials;
import dev.baton.api.ValkeyClusterSpec;
import dev.baton.controller.fixture.LocalCluster;
import dev.baton.controller.fixture.LocalPod;
import dev.baton.controller.fixture.Rendered;
import dev.baton.controller.fixture.Specs;
import dev.baton.controller.render.PodSecret;
import dev.baton.controller.simulator.RunningScripts.Role;
import dev.baton.controller.simulator.RunningScripts.Stop;
import java.nio.file.Path;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** One table of cases, for the real readiness and stop scripts and for the simulator's model of them. */
@Execution(ExecutionMode.CONCURRENT)
class RunningScriptsTest {

    @ParameterizedTest
    @CsvSource({
        "PRIMARY, LINKED_REPLICA",
        "PRIMARY, UNLINKED_REPLICA",
        "PRIMARY, DISMISSED_REPLICA",
        "PRIMARY, BLANK",
        "LINKED_REPLICA, PRIMARY",
        "BLANK, PRIMARY"
    })
    void theModelDoesWhatTheScriptsDo(Role own, Role other, @TempDir Path directory) {
        try (LocalCluster cluster = new LocalCluster(directory)) {
            ValkeyClusterSpec spec = Specs.of("persistence: {size: 1Gi}\nrollout: {drainSeconds: 0}");
            PodSecret secret = Rendered.podSecret(Credentials.generate(""));
            LocalPod primary = cluster.primary(spec, secret);
            Role role = own == Role.PRIMARY ? other : own;
            LocalPod second = role == Role.BLANK ? cluster.blank(spec, secret) : cluster.replicaOf(primary);
            if (role == Role.DISMISSED_REPLICA) {
                second.call("config", "set", "replica-priority", "0");
            }
            if (role == Role.UNLINKED_REPLICA) {
                second.call("config", "set", "primaryauth", "wrong");
                second.call("client", "kill", "type", "primary");
            }
            assertThat(primary.run("ready.sh").code() == 0).isEqualTo(RunningScripts.isReady(Role.PRIMARY));
            assertThat(second.run("ready.sh").code() == 0).isEqualTo(RunningScripts.isReady(role));
            LocalPod stopping = own == Role.PRIMARY ? primary : second;

            assertThat(stopping.run("stop.sh").code()).isZero();

            Stop seen = second.call("role").startsWith("master") && role != Role.BLANK
                    ? Stop.HANDS_OVER
                    : stopping.config("replica-priority").equals("0")
                            ? Stop.ASKS_TO_BE_WITHDRAWN
                            : Stop.ENDS_AS_PRIMARY;
            assertThat(seen).isEqualTo(RunningScripts.stop(own, other));
        }
    }
}
