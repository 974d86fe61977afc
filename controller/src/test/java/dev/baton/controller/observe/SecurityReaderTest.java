package dev.baton.controller.observe;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.toSet;
import static org.assertj.core.api.Assertions.assertThat;

import dev.baton.acl.Credentials;
import dev.baton.acl.FullSync;
import dev.baton.acl.Password;
import dev.baton.acl.UserLine;
import dev.baton.controller.fixture.Rendered;
import dev.baton.controller.fixture.Specs;
import dev.baton.controller.model.desired.Security;
import dev.baton.controller.render.PodSecret;
import io.fabric8.kubernetes.api.model.Secret;
import io.fabric8.kubernetes.api.model.SecretBuilder;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Each test takes several passes. A pass starts from the Secret that the one before gave to pods. */
class SecurityReaderTest {
    private static final String READER = "users: [{name: app, commands: {allow: [get]}}]";

    private final Map<String, Secret> secrets = new HashMap<>();
    private Optional<Secret> given = Optional.empty();

    @BeforeEach
    void storeAPassword() {
        store("c-users", Map.of("app", "old"));
    }

    @Test
    void aNewUserReachesPodsOnlyOnceAServerHasAcceptedItsRules() {
        SecurityReader.Result first = pass(READER, Set.of());

        assertThat(first.users()).containsExactly(UserLine.unrestricted(Rendered.APP));
        assertThat(first.security().untried()).containsExactly(reader("old"));
        assertThat(settle(READER).users()).endsWith(reader("old"));
        assertThat(pass(READER, Set.of()).security()).isEqualTo(Security.SETTLED);
    }

    @Test
    void aNewPasswordDoesNotGetTheFormerRulesWhileNewOnesAreRejected() {
        settle(READER);
        store("c-users", Map.of("app", "new"));

        assertThat(pass(READER.replace("get", "typo"), Set.of()).users()).endsWith(reader("old"));
    }

    @Test
    void rejectedRulesDoNotKeepAUserOn() {
        settle(READER);

        assertThat(pass("users: [{name: app, enabled: false, permissions: typo}]", Set.of())
                        .users()
                        .getLast()
                        .access())
                .containsExactly("off");
    }

    @Test
    void formerRulesAreNotOpenedToEveryoneWhileNarrowerOnesAreUntried() {
        settle("");

        assertThat(pass("users: [{name: default, nopass: true, commands: {allow: [ping]}}]", Set.of())
                        .users())
                .containsExactly(UserLine.unrestricted(Rendered.APP));
    }

    @Test
    void aUserIsNotSwitchedOnWithItsFormerRules() {
        List<UserLine> off = settle("users: [{name: app, enabled: false, permissions: +@all}]")
                .users();

        assertThat(pass(READER, Set.of()).users()).isEqualTo(off);
    }

    @Test
    void aMissingSecretIsNamedAndLocksNobodyOut() {
        settle(READER);
        secrets.clear();

        SecurityReader.Result result = pass(READER, Set.of());

        assertThat(result.users()).endsWith(reader("old"));
        assertThat(result.security().userProblems())
                .containsExactly(
                        "user app needs a password in key app of Secret c-users, which does not exist. Create it");
    }

    @Test
    void takingOneOfTwoPasswordsOutRevokesIt() {
        String spec = "users: [{name: app, commands: {allow: [get]}, passwordSecret: {name: x, keys: [a, b]}}]";
        store("x", Map.of("a", "old", "b", "new"));
        assertThat(settle(spec).users()).endsWith(reader("old", "new"));

        store("x", Map.of("b", "new"));

        assertThat(pass(spec, Set.of()).users()).endsWith(reader("new"));
    }

    @Test
    void aUserWhosePasswordHasYetToComeIsNotForOutsiders() {
        settle("users: [{name: open, nopass: true}]");

        SecurityReader.Result result = pass("users: [{name: open}]", Set.of());

        assertThat(result.users()).extracting(UserLine::name).containsExactly("default", "open");
        assertThat(result.usersWithPasswords()).extracting(UserLine::name).containsExactly("default");
    }

    @Test
    void aUserThatLeavesTheSpecLeavesTheAcl() {
        settle(READER);

        assertThat(pass("", Set.of()).users()).containsExactly(UserLine.unrestricted(Rendered.APP));
    }

    /** Two passes, between which a server accepts all that it is asked to try. */
    private SecurityReader.Result settle(String spec) {
        return pass(
                spec,
                pass(spec, Set.of()).security().untried().stream()
                        .map(UserLine::rulesId)
                        .collect(toSet()));
    }

    private SecurityReader.Result pass(String spec, Set<String> tried) {
        SecurityReader.Result result = new SecurityReader(
                        Specs.CLUSTER, Specs.of(spec), name -> Optional.ofNullable(secrets.get(name)), given)
                .read(Rendered.APP, tried, false);
        given = Optional.of(Rendered.mounted(new PodSecret(
                Credentials.generate(""),
                result.users(),
                1,
                FullSync.SINGLE_CHANNEL,
                Specs.CLUSTER,
                Rendered.PLAIN,
                Map.of())));
        return result;
    }

    private void store(String name, Map<String, String> data) {
        SecretBuilder secret = new SecretBuilder();
        data.forEach((key, text) -> secret.addToData(key, Base64.getEncoder().encodeToString(text.getBytes(UTF_8))));
        secrets.put(name, secret.build());
    }

    private static UserLine reader(String... passwords) {
        return new UserLine(
                "app",
                Stream.concat(Stream.of("on"), Stream.of(passwords).map(text -> new Password(text).rule()))
                        .toList(),
                List.of("resetchannels", "+get"));
    }
}
