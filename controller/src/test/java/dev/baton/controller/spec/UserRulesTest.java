package dev.baton.controller.spec;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.baton.acl.AclFile;
import dev.baton.acl.Credentials;
import dev.baton.acl.Dialect;
import dev.baton.acl.FullSync;
import dev.baton.acl.Sha256;
import dev.baton.acl.UserLine;
import dev.baton.api.User;
import dev.baton.api.ValkeyClusterSpec;
import dev.baton.controller.fixture.Rendered;
import dev.baton.controller.fixture.Specs;
import dev.baton.controller.fixture.Texts;
import io.fabric8.kubernetes.client.utils.KubernetesSerialization;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import org.junit.jupiter.api.Test;

class UserRulesTest {
    private static final Credentials CREDENTIALS = Credentials.generate("");
    private static final String HASH = Sha256.hex("password");

    @Test
    void rulesComeInTheOrderOfTheFields() {
        User user = Specs.of("""
                users:
                  - name: app
                    commands: {allow: ["@read", client|setname], deny: [keys]}
                    keys: {readWrite: [a], readOnly: [b], writeOnly: [c]}
                    channels: {patterns: [d]}
                    permissions: " +get\\n (+set ~e)"
                """).users().getFirst();

        UserLine line = UserRules.line(user, List.of(HASH, HASH));

        assertThat(line.access()).containsExactly("on", "#" + HASH);
        assertThat(String.join(" ", line.rules()))
                .isEqualTo("resetchannels +@read +client|setname -keys ~a %R~b %W~c &d +get (+set ~e)");
    }

    @Property(seed = "1")
    void aPatternIsRefusedOrStaysOneRuleOfOneUser(@ForAll("texts") String text) {
        ValkeyClusterSpec spec = spec(Map.of(
                "name",
                "app",
                "keys",
                Map.of("readOnly", List.of(text)),
                "channels",
                Map.of("patterns", List.of(text))));

        if (text.chars().anyMatch(c -> c == ' ' || Character.isISOControl(c))) {
            assertThatThrownBy(() -> Validation.desired(spec))
                    .hasMessageStartingWith("spec.users[0] has a pattern with a space");
        } else {
            assertThat(readBack(spec))
                    .containsExactly(new UserLine(
                            "app", List.of("on", "#" + HASH), List.of("resetchannels", "%R~" + text, "&" + text)));
        }
    }

    @Property(seed = "1")
    void rawRulesAreRefusedOrStayWithTheirUser(@ForAll("texts") String text) {
        ValkeyClusterSpec spec = spec(Map.of("name", "app", "permissions", "on\nuser " + text));

        if (Pattern.compile("(^|\\s)[<>]|[\\x00\\x7f]").matcher(text).find()) {
            assertThatThrownBy(() -> Validation.desired(spec)).hasMessageStartingWith("spec.users[0]");
        } else {
            assertThat(readBack(spec))
                    .containsExactly(UserRules.line(spec.users().getFirst(), List.of(HASH)));
        }
    }

    @Provide
    Arbitrary<String> texts() {
        return Texts.any();
    }

    private static ValkeyClusterSpec spec(Map<String, ?> user) {
        return Specs.of(new KubernetesSerialization().asJson(Map.of("users", List.of(user))));
    }

    private static List<UserLine> readBack(ValkeyClusterSpec spec) {
        Specs.desired(spec);
        List<UserLine> given = List.of(
                UserLine.unrestricted(Rendered.APP), UserRules.line(spec.users().getFirst(), List.of(HASH)));
        List<UserLine> read =
                AclFile.usersIn(new AclFile(CREDENTIALS, given, 1, FullSync.SINGLE_CHANNEL, "").text(Dialect.VALKEY_9));
        return read.subList(1, read.size());
    }
}
