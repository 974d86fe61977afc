package dev.baton.controller.render.pod;

import static org.assertj.core.api.Assertions.assertThat;

import dev.baton.acl.AclFile;
import dev.baton.acl.Credentials;
import dev.baton.controller.fixture.LocalCluster;
import dev.baton.controller.fixture.LocalPod;
import dev.baton.controller.fixture.Rendered;
import dev.baton.controller.fixture.Specs;
import dev.baton.controller.model.desired.ScriptDelivery;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ScriptsDeliveryTest {
    private static final String OLD = "echo old";

    @TempDir
    Path directory;

    @Test
    void onlyTheCanaryRunsTheNewScriptsAndThenVouchesForThem() {
        try (LocalCluster cluster = new LocalCluster(directory)) {
            LocalPod primary = cluster.primary(Specs.of("{}"), Rendered.podSecret(Credentials.generate("")));
            LocalPod canary = cluster.replicaOf(primary);
            Map<String, String> stored = Map.of(
                    "ready.sh", OLD, "start.sh", OLD, "stop.sh", OLD, "common.sh", "exit 1", "timings.sh", "exit 1");
            Map<String, String> trial = Scripts.files(stored, new ScriptDelivery(Scripts.EDITION, canary.address()));
            cluster.pods()
                    .forEach(pod -> trial.forEach(
                            (name, text) -> pod.deliver("scripts/" + name, text.replace(Scripts.EDITION, "newer"))));

            assertThat(primary.run("ready.sh").output()).isEqualToIgnoringWhitespace("old");
            assertThat(canary.run("ready.sh").code()).isZero();

            assertThat(vouchedBy(primary)).isEqualTo(Scripts.EDITION);
            assertThat(vouchedBy(canary)).isEqualTo("newer");
        }
    }

    @Test
    void aPodDoesNotVouchForAScriptThatItsShellCannotRead() {
        try (LocalCluster cluster = new LocalCluster(directory)) {
            LocalPod pod = cluster.primary(Specs.of("{}"), Rendered.podSecret(Credentials.generate("")));
            pod.deliver("scripts/timings.sh", Scripts.files().get("timings.sh").replace(Scripts.EDITION, "newer"));
            pod.deliver("scripts/stop.sh", "if true; then");

            pod.run("ready.sh");

            assertThat(vouchedBy(pod)).isEqualTo(Scripts.EDITION);
        }
    }

    @Test
    void aTrialIsRenderedTheSameFromItself() {
        ScriptDelivery delivery = new ScriptDelivery(Scripts.EDITION, "10.0.0.1");
        Map<String, String> trial = Scripts.files(Map.of("ready.sh", OLD), delivery);

        assertThat(Scripts.files(trial, delivery)).isEqualTo(trial);
        assertThat(Scripts.files(trial, new ScriptDelivery(Scripts.EDITION, ScriptDelivery.NOBODY)))
                .isEqualTo(Map.of("ready.sh", OLD));
        assertThat(Scripts.files(trial, new ScriptDelivery(Scripts.EDITION, ScriptDelivery.EVERYONE)))
                .isEqualTo(Scripts.files());
    }

    private static String vouchedBy(LocalPod pod) {
        return AclFile.scriptsAmong(pod.call("acl", "users").lines().toList());
    }
}
