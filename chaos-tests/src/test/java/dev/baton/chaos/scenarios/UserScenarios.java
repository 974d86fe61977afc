package dev.baton.chaos.scenarios;

import static dev.baton.chaos.scenarios.RollChecks.assertNoPodTouched;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;

import dev.baton.chaos.harness.Member;
import dev.baton.chaos.harness.TestCluster;
import dev.baton.chaos.harness.Waiting;
import java.time.Duration;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Users and passwords, which change with no restart. */
class UserScenarios {
    private static final String SPEC = "{shards: 1, replicas: 1}";

    @RegisterExtension
    static final Stage stage = new Stage();

    @Test
    void everyFieldOfAUserTakesEffect() {
        TestCluster cluster = stage.shared(SPEC);
        Member primary = cluster.primary(0);
        Run run = stage.underWrites(cluster);
        cluster.putSecret("c-users", Map.of("reader", "r", "locked", "l", "disabled", "d"));
        cluster.putSecret("passwords", Map.of("old", "one", "new", "two words"));

        cluster.edit("""
                {users: [
                  {name: app, passwordSecret: {name: passwords, keys: [old, new]},
                   commands: {allow: ['@read', '@write', publish], deny: [del]}, permissions: '+client|setname',
                   keys: {readWrite: ['app:*'], readOnly: ['ro:*'], writeOnly: ['wo:*']}, channels: {patterns: ['news.*']}},
                  {name: reader, commands: {allow: [ping]}},
                  {name: anyone, nopass: true, commands: {allow: [ping]}},
                  {name: locked, resetpass: true, commands: {allow: [ping]}},
                  {name: disabled, enabled: false, commands: {allow: [ping]}}]}""");
        cluster.awaitReady();

        assertThat(List.of("SET app:1 x", "GET ro:1", "SET wo:1 x", "PUBLISH news.1 x", "CLIENT SETNAME x"))
                .allMatch(command -> allows(primary, command));
        assertThat(List.of("DEL app:1", "SET ro:1 x", "GET wo:1", "GET other", "PUBLISH other x"))
                .noneMatch(command -> allows(primary, command));
        assertThat(List.of("app=one", "app=two words", "reader=r", "anyone=x"))
                .allMatch(login -> signsIn(cluster, login));
        assertThat(List.of("app=x", "locked=l", "disabled=d")).noneMatch(login -> signsIn(cluster, login));

        cluster.putSecret("passwords", Map.of("old", "two words", "new", "three"));
        Waiting.upTo(Duration.ofMinutes(1), "the edited Secret to take effect")
                .until(() -> signsIn(cluster, "app=three"));
        assertThat(signsIn(cluster, "app=two words")).isTrue();
        assertThat(signsIn(cluster, "app=one")).isFalse();

        cluster.edit("{users: null}");
        cluster.awaitReady();
        assertThat(signsIn(cluster, "reader=r")).isFalse();
        run.assertNothingLost();
        assertNoPodTouched(run.story());
    }

    @Test
    void aBadUserLeavesTheLastGoodAcl() {
        TestCluster cluster = stage.shared(SPEC);
        Member replica = cluster.replica(0);
        cluster.putSecret("c-users", Map.of("app", "one"));
        cluster.edit("{users: [{name: app, commands: {allow: [get]}, keys: {readOnly: ['*']}}]}");
        cluster.awaitReady();

        cluster.edit("{users: [{name: app, passwordSecret: {name: absent}}]}");
        assertThat(cluster.awaitStalled("SecretMissing")).contains("user app", "Secret absent");
        cluster.edit("{users: [{name: app, commands: {allow: [frobnicate]}}]}");
        assertThat(cluster.awaitStalled("UserRejected")).contains("user app", "frobnicate");
        Harm.replace(replica);

        assertThat(signsIn(cluster, "app=one")).isTrue();
        assertThat(allows(replica, "GET key")).isTrue();
        cluster.edit("{users: null}");
        cluster.awaitReady();
    }

    @Test
    void systemPasswordsRotateWithNoLinkLost() {
        TestCluster cluster = stage.shared(SPEC);
        Member primary = cluster.primary(0);
        Map<String, String> before = systemPasswords(cluster);
        Supplier<List<String>> syncs = () -> List.of(primary.info("sync_full"), primary.info("sync_partial_ok"));
        List<String> syncsBefore = syncs.get();
        Run run = stage.underWrites(cluster);

        cluster.edit("{systemPasswordsRotatedAt: now}");
        cluster.awaitReady();

        assertThat(systemPasswords(cluster)).containsOnlyKeys(before.keySet());
        assertThat(systemPasswords(cluster).values()).doesNotContainAnyElementsOf(before.values());
        assertThat(signsIn(cluster, "_operator=" + systemPasswords(cluster).get("_operator")))
                .isTrue();
        assertThat(primary.call("ACL", "LIST").lines().filter(line -> line.startsWith("user _operator ")))
                .singleElement()
                .asString()
                .containsOnlyOnce("#");
        assertThat(syncs.get()).isEqualTo(syncsBefore);
        // A live link would hide a wrong password.
        primary.call("CLIENT", "KILL", "TYPE", "replica");
        Waiting.upTo(Duration.ofSeconds(30), "the replica to sign in again")
                .until(() -> !syncs.get().equals(syncsBefore));
        run.assertNothingLost();
        assertNoPodTouched(run.story());
    }

    @Test
    void theSpecDefinesTheDefaultUser() {
        TestCluster cluster = stage.unborn("c");
        cluster.putSecret("c-users", Map.of("default", "mine"));
        cluster.create("{shards: 1, replicas: 0, users: [{name: default, commands: {allow: [ping]}}]}");
        cluster.awaitReady();

        assertThat(cluster.primary(0).attempt("mine", "PING").text()).isEqualTo("PONG");
        assertThat(cluster.primary(0).attempt("mine", "GET", "key").text()).contains("NOPERM");
        assertThat(cluster.client()
                        .secrets()
                        .inNamespace(cluster.namespace())
                        .withName("c-valkey-app")
                        .require()
                        .getData())
                .containsOnlyKeys("host", "port");
    }

    private static boolean allows(Member member, String command) {
        return member.call(("ACL DRYRUN app " + command).split(" ")).equals("OK");
    }

    private static boolean signsIn(TestCluster cluster, String login) {
        String[] parts = login.split("=", 2);
        return cluster.members().stream()
                .allMatch(member -> member.attempt(cluster.password(), "AUTH", parts[0], parts[1])
                        .ok());
    }

    private static Map<String, String> systemPasswords(TestCluster cluster) {
        return cluster
                .client()
                .secrets()
                .inNamespace(cluster.namespace())
                .withName("c-valkey-system")
                .require()
                .getData()
                .entrySet()
                .stream()
                .filter(entry -> entry.getKey().startsWith("_"))
                .collect(toMap(
                        Map.Entry::getKey,
                        entry -> new String(Base64.getDecoder().decode(entry.getValue()), UTF_8)));
    }
}
