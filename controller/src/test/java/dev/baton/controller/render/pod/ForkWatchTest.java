package dev.baton.controller.render.pod;

import static dev.baton.controller.fixture.LocalCluster.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.baton.acl.Credentials;
import dev.baton.controller.fixture.LocalCluster;
import dev.baton.controller.fixture.LocalPod;
import dev.baton.controller.fixture.Rendered;
import dev.baton.controller.fixture.Specs;
import java.nio.file.Path;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The container's memory is played by files. */
class ForkWatchTest {

    @Test
    void aChildIsEndedNearTheLimitAndTheServerReportsIt(@TempDir Path directory) {
        try (LocalCluster cluster = new LocalCluster(directory)) {
            LocalPod pod =
                    cluster.primary(Specs.of("persistence: {size: 1Gi}"), Rendered.podSecret(Credentials.generate("")));
            pod.set("key", "value");
            pod.call("config", "set", "rdb-key-save-delay", "600000000");
            pod.deliver("cgroup/memory.stat", "file 999999999\nanon 900000000\n");
            pod.deliver("cgroup/memory.max", "1000000000\n");
            pod.call("bgsave");
            pod.awaitReady();
            await().during(Duration.ofSeconds(1))
                    .until(() -> pod.call("info", "persistence").contains("rdb_bgsave_in_progress:1"));

            pod.deliver("cgroup/memory.stat", "file 999999999\nanon 960000000\n");

            eventually(() -> assertThat(pod.call("info", "persistence"))
                    .contains("rdb_bgsave_in_progress:0", "rdb_last_bgsave_status:err"));
            assertThat(pod.call("get", "key")).isEqualTo("value");
        }
    }
}
