package dev.baton.controller.catalogue;

import static java.util.function.Predicate.not;
import static java.util.stream.Collectors.toSet;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.baton.acl.Command;
import dev.baton.acl.Credentials;
import dev.baton.acl.SystemUser;
import dev.baton.controller.fixture.MainClasses;
import dev.baton.controller.fixture.Rendered;
import dev.baton.controller.fixture.Specs;
import dev.baton.controller.valkey.Connection;
import dev.baton.controller.valkey.Connections;
import dev.baton.controller.valkey.Endpoint;
import dev.baton.controller.valkey.Request;
import io.fabric8.kubernetes.api.model.ConfigMap;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** The catalogue lists exactly what the operator's code and the pod scripts send. */
class SendersTest {
    private static final Pattern CALL =
            Pattern.compile("\\b(?:ask_self(?:_aloud)?|ask_peer \"[^\"]+\")(?: -x)? ([a-z]+)(?: ([a-z-]+))?");
    private static final Pattern PIPED = Pattern.compile("printf '%s\\\\n'( '[a-z ]+')+ \\| ask_self ");
    private static final Pattern PIPED_CALL = Pattern.compile(" '([a-z]+)(?: ([a-z]+))?[a-z ]*'");
    private static final Set<String> HAVE_SUBCOMMANDS = Set.of("acl", "client", "cluster", "config");

    @Test
    void theOperatorsEntriesAreThoseThatItsCodeNames() {
        Set<String> sent = namedIn("controller\\.(observe|act)");
        // Lettuce sends it. ServerAclTest shows that.
        sent.add(Command.HELLO.aclName());

        // A server sends these when it is told to MIGRATE. ServerAclTest shows that too.
        sent.addAll(List.of(Command.AUTH.aclName(), Command.RESTORE_ASKING.aclName()));

        assertThat(sent)
                .containsExactlyInAnyOrderElementsOf(Stream.of(SystemUser.OPERATOR, SystemUser.MAINTAINER)
                        .flatMap(user -> entriesOf(user).stream())
                        .collect(toSet()));
    }

    @Test
    void aBackupsEntriesAreThoseThatItsCodeNames() {
        Set<String> sent = namedIn("controller\\.transfer");
        // BackupLine sends it.
        sent.add(Command.AUTH.aclName());

        assertThat(sent).containsExactlyInAnyOrderElementsOf(entriesOf(SystemUser.BACKUP));
    }

    private static Set<String> namedIn(String packages) {
        return MainClasses.ALL.stream()
                .filter(type -> type.getPackageName().matches(".*\\." + packages))
                .flatMap(type -> type.getFieldAccessesFromSelf().stream())
                .filter(access -> access.getTargetOwner().isEquivalentTo(Command.class))
                .map(access -> Command.valueOf(access.getName()).aclName())
                .collect(Collectors.toCollection(TreeSet::new));
    }

    @Test
    void aConnectionCannotCarryAnotherUsersCommand() {
        Endpoint neverDialled = new Endpoint("pod", "127.0.0.1", 1, Credentials.generate(""), Optional.empty());
        try (Connections connections = new Connections(cluster -> {})) {
            Connection operator = connections.to("c", List.of(neverDialled)).get("pod");

            assertThat(Command.values())
                    .filteredOn(command -> !command.isSentBy(SystemUser.OPERATOR))
                    .contains(Command.PSYNC, Command.CONFIG_SET, Command.MIGRATE)
                    .allSatisfy(command -> assertThatThrownBy(() -> operator.send(Request.of(command)))
                            .hasMessage("the catalogue does not give " + command.aclName() + " to _operator"));
        }
    }

    // Its code is not here to be read, so this is the list to revisit when its default image changes.
    @Test
    void theExportersEntriesAreThoseThatRedisExporterSends() {
        assertThat(Specs.of("exporter: {}").exporter().image()).endsWith("redis_exporter:v1.99.0");
        assertThat(entriesOf(SystemUser.EXPORTER))
                .containsExactlyInAnyOrder(
                        "auth",
                        "ping",
                        "client|setname",
                        "info",
                        "cluster|info",
                        "latency|latest",
                        "latency|histogram",
                        "slowlog|len",
                        "command|info",
                        "commandlog|len");
    }

    @Test
    void thePodsEntriesAreThoseThatItsScriptsSend() {
        checkScriptsAgainst(entriesOf(SystemUser.POD));
    }

    @Test
    void theCheckNamesACommandThatIsTakenOutOfTheCatalogue() {
        Set<String> entries = new TreeSet<>(entriesOf(SystemUser.POD));
        entries.remove("cluster|failover");

        assertThatThrownBy(() -> checkScriptsAgainst(entries))
                .hasMessageContaining("sent, but not in the catalogue")
                .hasMessageContaining("cluster|failover");
    }

    @Test
    void theScriptsReachAServerOnlyThroughCallsThatTheCheckCanRead() {
        assertThat(linesWith("valkey-cli(?! --tls --version| -h \"\\$KUBERNETES_SERVICE_HOST)|redis-cli"))
                .singleElement()
                .asString()
                .contains(" --user _pod ");
        assertThat(linesWith("sign_in"))
                .map(line -> line.strip().split(" -", 2)[0])
                .containsExactly(
                        "sign_in() (",
                        "sign_in \"$STATE/password\"",
                        "sign_in \"$STATE/password\"",
                        "sign_in \"$BATON/acl/pod-password\"");
        assertThat(linesWith("ask_self|ask_peer"))
                .map(line -> CALL.matcher(PIPED.matcher(line).replaceAll(""))
                        .replaceAll("")
                        .replaceFirst("^ask_\\w+\\(\\)", ""))
                .filteredOn(rest -> rest.contains("ask_self") || rest.contains("ask_peer"))
                .as("only ask_self passes its caller's command on")
                .containsExactly(" { ask_self_aloud \"$@\" 2>/dev/null; }");
    }

    private static void checkScriptsAgainst(Set<String> entries) {
        Set<String> sent = linesWith("ask_self|ask_peer").stream()
                .flatMap(line -> (PIPED.matcher(line).find() ? PIPED_CALL : CALL)
                        .matcher(line)
                        .results())
                .map(SendersTest::aclName)
                .collect(Collectors.toCollection(TreeSet::new));
        // valkey-cli sends it.
        sent.add(Command.AUTH.aclName());

        assertThat(sent.stream().filter(not(entries::contains)))
                .as("sent, but not in the catalogue")
                .isEmpty();
        assertThat(entries.stream().filter(not(sent::contains)))
                .as("in the catalogue, but never sent")
                .isEmpty();
    }

    private static String aclName(MatchResult call) {
        return HAVE_SUBCOMMANDS.contains(call.group(1)) ? call.group(1) + "|" + call.group(2) : call.group(1);
    }

    private static Set<String> entriesOf(SystemUser user) {
        return user.commands().stream().map(Command::aclName).collect(toSet());
    }

    /** Lines of code from every script that a pod mounts. */
    private static List<String> linesWith(String pattern) {
        return Rendered.supporting(Specs.of(""), Rendered.podSecret(Credentials.generate(""))).stream()
                .filter(object -> object.getMetadata().getName().equals(Specs.CLUSTER.scriptsConfigMap()))
                .flatMap(scripts -> ((ConfigMap) scripts).getData().values().stream())
                .flatMap(String::lines)
                .map(String::strip)
                .filter(line -> !line.startsWith("#"))
                .filter(Pattern.compile(pattern).asPredicate())
                .toList();
    }
}
