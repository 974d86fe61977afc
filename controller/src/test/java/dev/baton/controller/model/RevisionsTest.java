package dev.baton.controller.model;

import static org.assertj.core.api.Assertions.assertThat;

import dev.baton.acl.FullSync;
import dev.baton.controller.model.desired.Revisions;
import dev.baton.controller.model.desired.Settings;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.Test;

class RevisionsTest {
    private static final Settings ON = new Settings(Map.of("dual-channel-replication-enabled", "yes"));
    private static final Settings OFF = new Settings(Map.of("dual-channel-replication-enabled", "no"));

    @Test
    void syncIsAllowedFromWhenDualChannelIsWantedUntilNoRevisionHasIt() {
        assertThat(withOlder(Settings.NONE).fullSync(OFF)).isEqualTo(FullSync.SINGLE_CHANNEL);
        assertThat(withOlder(OFF).fullSync(ON)).isEqualTo(FullSync.DUAL_CHANNEL);
        assertThat(withOlder(ON).fullSync(Settings.NONE)).isEqualTo(FullSync.DUAL_CHANNEL);
    }

    private static Revisions withOlder(Settings settings) {
        return new Revisions(
                "new", Map.of(), Map.of(), Map.of("old", settings, "new", Settings.NONE), Optional.empty());
    }
}
