package dev.baton.controller.render.pod;

import static dev.baton.controller.fixture.LocalCluster.eventually;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import dev.baton.acl.Credentials;
import dev.baton.controller.fixture.Exit;
import dev.baton.controller.fixture.LocalCluster;
import dev.baton.controller.fixture.LocalPod;
import dev.baton.controller.fixture.Rendered;
import dev.baton.controller.fixture.Specs;
import dev.baton.controller.model.member.StartSignal;
import dev.baton.controller.model.server.HeldServer;
import dev.baton.controller.model.server.Slots;
import dev.baton.controller.render.PodSecret;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The start script loads the newest of a pod's files, and tells the operator how far they go. */
@Execution(ExecutionMode.CONCURRENT)
class StartFromDiskTest {
    private static final String ON_VOLUMES = "persistence: {size: 1Gi}\n";
    private static final String APPEND_ONLY = ON_VOLUMES + "config: {appendonly: yes}";

    private final PodSecret secret = Rendered.podSecret(Credentials.generate(""));
    private LocalCluster cluster;

    @BeforeEach
    void prepare(@TempDir Path directory) {
        cluster = new LocalCluster(directory);
    }

    @AfterEach
    void stop() {
        cluster.close();
    }

    @Test
    void aSnapshotIsLoadedThoughTheConfigNowAsksForAnAppendOnlyFile() {
        LocalPod pod = cluster.primary(Specs.of(ON_VOLUMES), secret);
        pod.set("key", "value");
        pod.call("save");
        pod.deliver("config/live.conf", "appendonly yes\n");

        assertRestartsWith(pod, "value");
    }

    @Test
    void anAppendOnlyFileIsLoadedThoughTheConfigDoesNotAskForOne() {
        LocalPod pod = cluster.primary(Specs.of(ON_VOLUMES), secret);
        pod.set("key", "older");
        switchAppendOnly(pod, "yes");
        pod.call("save");
        pod.set("key", "newer");

        assertRestartsWith(pod, "newer");
    }

    @Test
    void anAppendOnlyFileThatWasSwitchedOffCountsOnlyUntilTheNextSnapshot() {
        LocalPod pod = cluster.primary(Specs.of(APPEND_ONLY), secret);
        pod.set("key", "appended");
        switchAppendOnly(pod, "no");
        assertRestartsWith(pod, "appended");

        switchAppendOnly(pod, "no");
        pod.set("key", "saved");
        pod.call("save");
        assertRestartsWith(pod, "saved");

        switchAppendOnly(pod, "yes");
        pod.set("key", "appended again");
        assertRestartsWith(pod, "appended again");
    }

    @Test
    void anAppendOnlyFileCountsAsOneUntilItIsSwitchedOff() {
        LocalPod primary = cluster.primary(Specs.of(APPEND_ONLY), secret);
        cluster.replicaOf(primary);
        primary.set("key", "value");
        assertThat(reportAfterACrash(primary).extent()).isEqualTo(HeldServer.Extent.APPENDED);

        primary.kill();
        primary.startReleased();
        switchAppendOnly(primary, "no");
        assertThat(reportAfterACrash(primary).extent()).isEqualTo(HeldServer.Extent.PARTIAL);
    }

    @Test
    void aSnapshotIsCompleteOnlyIfItWasTakenAtTheStop() {
        LocalPod primary = cluster.primary(Specs.of(ON_VOLUMES), secret);
        assertThat(reportAfterACrash(primary).extent()).isEqualTo(HeldServer.Extent.NONE);

        primary.kill();
        primary.startReleased();
        primary.awaitReady();
        assertThat(primary.run("stop.sh")).isEqualTo(Exit.DONE);
        primary.call("save");
        assertThat(reportAfterACrash(primary).extent()).isEqualTo(HeldServer.Extent.COMPLETE);

        primary.kill();
        primary.startReleased();
        assertThat(reportAfterACrash(primary).extent()).isEqualTo(HeldServer.Extent.PARTIAL);
    }

    // One for each way in which a snapshot writes a number.
    @ParameterizedTest
    @ValueSource(longs = {100, 300, 70_000, 5_000_000_000L})
    void aSnapshotsOffsetIsReported(long offset) throws IOException {
        LocalPod primary = cluster.primary(Specs.of(ON_VOLUMES), secret);
        cluster.replicaOf(primary);
        String id = primary.call("cluster", "myid");
        stopWithSnapshotAt(primary, offset);

        HeldServer report = reportAfterACrash(primary);

        assertThat(report.offset()).isEqualTo(offset);
        assertThat(report.history()).matches("[0-9a-f]{40}");
        assertThat(report.self().id()).isEqualTo(id);
        assertThat(report.self().slots()).isEqualTo(Slots.ALL);
    }

    @Test
    void aPrimaryFollowsASuccessorThatItHasNeverMet() {
        LocalPod primary = cluster.primary(Specs.of(APPEND_ONLY), secret);
        primary.set("key", "value");
        String stranger = "f".repeat(40);

        primary.deliver("pod/released-run", reportAfterACrash(primary).token() + " " + stranger + " 7 0-16383");

        eventually(() -> assertThat(primary.call("dbsize")).isEqualTo("1"));
        assertThat(primary.call("role")).startsWith("slave");
        primary.call("cluster", "saveconfig");
        assertThat(primary.data().resolve("nodes.conf"))
                .content()
                .contains("myself,slave " + stranger)
                .containsPattern(stranger + " .* 7 \\w+ 0-16383");
    }

    @Test
    void aReportThatCannotBeGivenEndsTheContainer() {
        LocalPod primary = cluster.primary(Specs.of(ON_VOLUMES), secret);
        primary.kill();
        primary.deliver("config/valkey.conf", "no-such-setting 1\n");
        primary.deliver("pod/released-run", StartSignal.REPORT.word());

        assertThat(primary.run("start.sh").output()).contains("no-such-setting", "no server starts with this config");
    }

    @Test
    void aReportServesNoClientAndTouchesNoFile() {
        LocalPod primary = cluster.primary(Specs.of(APPEND_ONLY), secret);
        primary.set("key", "value");
        reportAfterACrash(primary);

        assertThat(primary.attempt("get", "key").output()).contains("MASTERDOWN");
        assertThat(primary.attempt("set", "key", "other").code()).isNotZero();
        assertThat(primary.run("ready.sh").code()).isNotZero();
        assertThat(primary.run("stop.sh")).isEqualTo(Exit.DONE);
        assertThat(primary.data().resolve("aof-stale")).doesNotExist();
        assertRestartsWith(primary, "value");
    }

    private static HeldServer reportAfterACrash(LocalPod pod) {
        pod.kill();
        pod.start();
        return pod.report();
    }

    /** Gigabytes of writes would take too long, so the snapshot's header is edited. A checksum of zero is not checked. */
    private static void stopWithSnapshotAt(LocalPod pod, long offset) throws IOException {
        pod.call("save");
        pod.kill();
        Path file = pod.data().resolve("dump.rdb");
        String snapshot = Files.readString(file, ISO_8859_1);
        String field = "repl-offset";
        assertThat(snapshot).contains(field);
        Files.writeString(
                file,
                snapshot.substring(0, snapshot.indexOf(field) + field.length())
                        + encoded(offset)
                        + snapshot.substring(snapshot.indexOf("\u00fa\baof-base"), snapshot.length() - 8)
                        + "\0".repeat(8),
                ISO_8859_1);
    }

    private static String encoded(long number) {
        if (number > Integer.MAX_VALUE) {
            return Character.toString(String.valueOf(number).length()) + number;
        }
        int kind = number <= Byte.MAX_VALUE ? 0 : number <= Short.MAX_VALUE ? 1 : 2;
        byte[] bytes = new byte[4];
        ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN).putInt((int) number);
        return Character.toString(0xc0 + kind) + new String(bytes, 0, 1 << kind, ISO_8859_1);
    }

    private static void switchAppendOnly(LocalPod pod, String value) {
        pod.call("config", "set", "appendonly", value);
        eventually(() -> assertThat(pod.call("info", "persistence"))
                .contains("aof_rewrite_in_progress:0", "aof_rewrite_scheduled:0"));
        pod.awaitReady();
    }

    private static void assertRestartsWith(LocalPod pod, String value) {
        pod.kill();
        pod.startReleased();
        eventually(() -> pod.call("get", "key"));
        assertThat(pod.call("get", "key")).isEqualTo(value);
    }
}
