package dev.baton.chaos.scenarios;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.baton.chaos.harness.Member;
import io.fabric8.kubernetes.client.dsl.ExecWatch;
import java.io.ByteArrayOutputStream;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** What the other containers of a member's pod can get at. */
class LeakScenarios {
    private static final String SPEC = """
            {shards: 1, replicas: 0,
             containers: [{name: sidecar, image: 'valkey/valkey:9.1.0', command: [sh, -c, 'trap exit TERM; sleep 3600 & wait'],
                           securityContext: {allowPrivilegeEscalation: false, capabilities: {drop: [ALL]}}}]}""";

    @RegisterExtension
    static final Stage stage = new Stage();

    @Test
    void aSidecarFindsNothingInSharedMemory() {
        Member member = stage.shared(SPEC).primary(0);
        ByteArrayOutputStream found = new ByteArrayOutputStream();

        try (ExecWatch exec = member.resource()
                .inContainer("sidecar")
                .writingOutput(found)
                .writingError(found)
                .exec("find", "/dev/shm")) {
            exec.exitCode().orTimeout(20, TimeUnit.SECONDS).join();
        }

        assertThat(found.toString(UTF_8).lines()).containsExactly("/dev/shm");
    }

    @Test
    void theExporterCannotReadLoggedCommands() {
        Member member = stage.shared(SPEC).primary(0);

        assertThat(dryRun(member, "INFO")).isEqualTo("OK");
        assertThat(dryRun(member, "SLOWLOG GET")).contains("no permissions");
        assertThat(dryRun(member, "COMMANDLOG GET 1 slow")).contains("no permissions");
    }

    private static String dryRun(Member member, String command) {
        return member.call(("ACL DRYRUN _exporter " + command).split(" "));
    }
}
