package dev.baton.controller.model;

import static org.assertj.core.api.Assertions.assertThat;

import dev.baton.controller.fixture.Specs;
import dev.baton.controller.model.desired.Desired;
import dev.baton.controller.model.desired.ServerSettings;
import dev.baton.controller.model.desired.Settings;
import dev.baton.controller.render.pod.ValkeyConf;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class ServerSettingsTest {
    private static final String BUFFERS = "client-output-buffer-limit";
    private static final String LIMITED = "resources: {limits: {memory: 1000M}}\n";

    @Test
    void aMemoryLimitLeavesRoomForAFullSync() {
        assertThat(atStart(LIMITED))
                .containsEntry("maxmemory", "600000000")
                .containsEntry("repl-backlog-size", "50000000");
        assertThat(atStart(LIMITED).get(BUFFERS)).contains(" slave 250000000 0 0 ");
        assertThat(atStart(LIMITED + "config: {maxmemory: 1mb}"))
                .containsEntry("maxmemory", "1mb")
                .containsEntry("repl-backlog-size", "50000000");
    }

    @Test
    void withoutALimitTheSizesFollowMaxmemory() {
        assertThat(atStart("config: {maxmemory: 600m}")).containsEntry("repl-backlog-size", "50000000");
        assertThat(atStart("config: {maxmemory: 600MB}")).containsEntry("repl-backlog-size", "52428800");
        assertThat(atStart("config: {maxmemory: 600}")).containsEntry("repl-backlog-size", "1048576");
        assertThat(atStart("config: {maxmemory: 0}")).containsEntry("repl-backlog-size", "10485760");
        assertThat(atStart("")).doesNotContainKey("maxmemory").containsEntry("repl-backlog-size", "10485760");
    }

    @Test
    void aBufferLimitForOneClassKeepsTheOthers() {
        assertThat(atStart(LIMITED + "config: {" + BUFFERS + ": pubsub 3 2 1}").get(BUFFERS))
                .contains(" slave 250000000 0 0 ")
                .endsWith(" pubsub 3 2 1");
    }

    @Test
    void aRemovedSettingReturnsToBatonsDefaultOrElseValkeys() {
        Desired desired = Specs.desired(Specs.of(LIMITED + "config: {timeout: 7}"));

        assertThat(ValkeyConf.toApply(
                        desired.revision(),
                        ServerSettings.of(desired.revision(), desired.settings()),
                        List.of("maxmemory", "save", "hz", "unknown")))
                .containsAllEntriesOf(
                        Map.of("maxmemory", "600000000", "save", "", "hz", "10", "timeout", "7", "appendonly", "no"))
                .doesNotContainKey("unknown");
    }

    // Valkey 8.0 would refuse the whole call.
    @Test
    void aSettingThatNobodyHasTouchedIsNotSent() {
        assertThat(ValkeyConf.toApply(Specs.desired(Specs.of("")).revision(), Settings.NONE, List.of()))
                .containsOnlyKeys("appendonly");
    }

    private static Map<String, String> atStart(String spec) {
        Desired desired = Specs.desired(Specs.of(spec));
        return ServerSettings.of(desired.revision(), desired.settings()).values();
    }
}
