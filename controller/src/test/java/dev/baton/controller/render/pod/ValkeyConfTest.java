package dev.baton.controller.render.pod;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.baton.acl.Credentials;
import dev.baton.acl.Password;
import dev.baton.acl.SystemUser;
import dev.baton.controller.fixture.LocalCluster;
import dev.baton.controller.fixture.LocalPod;
import dev.baton.controller.fixture.Rendered;
import dev.baton.controller.fixture.Specs;
import dev.baton.controller.fixture.Texts;
import dev.baton.controller.render.PodSecret;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.IntStream;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ValkeyConfTest {
    @Property(seed = "1")
    void anyTextIsOneQuotedArgumentOnOneLine(@ForAll("texts") String text) {
        assertThat(ValkeyConf.line("name", text))
                .matches("name \"([^\"\\\\\\x00-\\x1f]|\\\\[\"\\\\]|\\\\x[01][0-9a-f])*\"\n");
    }

    @Provide
    Arbitrary<String> texts() {
        return Texts.any();
    }

    @Test
    void aModulesArgumentsStayApart() {
        assertThat(ValkeyConf.line("loadmodule", " /m.so  a 1")).isEqualTo("loadmodule \"/m.so\" \"a\" \"1\"\n");
    }

    @Test
    void aServerReadsBackAnyText(@TempDir Path directory) {
        String printable =
                IntStream.rangeClosed(' ', '~').mapToObj(Character::toString).collect(joining()) + " \\n \\x41 é🔑 \\";
        String password = "\"\r\nport 1\n\t\u007f\0" + printable;
        Map<SystemUser, Password> passwords =
                new HashMap<>(Credentials.generate("").inUse());
        passwords.put(SystemUser.REPLICATION, new Password(password));
        PodSecret secret = Rendered.podSecret(new Credentials(passwords, Map.of(), "", Credentials.Phase.SETTLED));

        try (LocalCluster cluster = new LocalCluster(directory)) {
            LocalPod pod = cluster.blank(Specs.withConfig(Map.of("syslog-ident", printable)), secret);

            assertThat(pod.config("syslog-ident")).isEqualTo(printable);
            assertThat(pod.config("primaryauth")).isEqualTo(password);
        }
    }

    @Test
    void aServerSplitsSettingsThatTakeSeveralWords(@TempDir Path directory) {
        try (LocalCluster cluster = new LocalCluster(directory)) {
            LocalPod pod = cluster.blank(Specs.of("""
                    config:
                      save: [900 1 300 10, 60 10000]
                      client-output-buffer-limit: [replica 3 2 1, pubsub 6 5 4]
                      shutdown-on-sigterm: nosave now
                      maxmemory: 1gb
                      lazyfree-lazy-expire: false
                      cluster-node-timeout: 7000
                    """), Rendered.podSecret(Credentials.generate("")));

            assertThat(pod.config("save")).isEqualTo("900 1 300 10 60 10000");
            assertThat(pod.config("client-output-buffer-limit")).endsWith(" 3 2 1 pubsub 6 5 4");
            assertThat(pod.config("shutdown-on-sigterm")).isEqualTo("nosave now");
            assertThat(pod.config("maxmemory")).isEqualTo("1073741824");
            assertThat(pod.config("lazyfree-lazy-expire")).isEqualTo("no");
            assertThat(pod.config("cluster-node-timeout")).isEqualTo("7000");
        }
    }

    @Test
    void aServerTakesSnapshotsOnlyOnAVolumeAndUnlessTold(@TempDir Path directory) {
        try (LocalCluster cluster = new LocalCluster(directory)) {
            Function<String, String> save =
                    spec -> cluster.blank(Specs.of(spec), Rendered.podSecret(Credentials.generate("")))
                            .config("save");

            assertThat(save.apply("")).isEmpty();
            assertThat(save.apply("persistence: {size: 1Gi}")).isEqualTo("3600 1 300 100 60 10000");
            assertThat(save.apply("persistence: {size: 1Gi}\nconfig: {save: '\"\"'}"))
                    .isEmpty();
        }
    }
}
