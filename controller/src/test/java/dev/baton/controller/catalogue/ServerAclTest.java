package dev.baton.controller.catalogue;

import static dev.baton.controller.fixture.LocalCluster.eventually;
import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.baton.acl.AclFile;
import dev.baton.acl.Command;
import dev.baton.acl.Credentials;
import dev.baton.acl.FullSync;
import dev.baton.acl.SystemUser;
import dev.baton.acl.UserLine;
import dev.baton.controller.fixture.LocalCluster;
import dev.baton.controller.fixture.LocalPod;
import dev.baton.controller.fixture.Rendered;
import dev.baton.controller.fixture.Specs;
import dev.baton.controller.kube.SecretData;
import dev.baton.controller.render.PodSecret;
import dev.baton.controller.valkey.Connection;
import dev.baton.controller.valkey.Connections;
import dev.baton.controller.valkey.Request;
import dev.baton.controller.valkey.ValkeyException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;

/** The generated ACL, as a real server reads it. */
@Execution(ExecutionMode.CONCURRENT)
class ServerAclTest {
    private static final Pattern COMMAND_STAT = Pattern.compile("cmdstat_(\\S+):calls=(\\d+),.*rejected_calls=(\\d+)");

    private static final String KEYS_SLOT = "12539";

    private final PodSecret secret = new PodSecret(
            Credentials.generate(""),
            List.of(UserLine.unrestricted(Rendered.APP)),
            2,
            FullSync.DUAL_CHANNEL,
            Specs.CLUSTER,
            Rendered.PEER_TLS,
            Map.of());
    private LocalCluster cluster;
    private LocalPod server;
    private String targetId;

    @BeforeEach
    void start(@TempDir Path directory) {
        cluster = new LocalCluster(directory);
        server = cluster.primary(Specs.of(""), secret);
    }

    @AfterEach
    void stop() {
        cluster.close();
    }

    @Test
    void everyEntryIsAllowedToEachOfItsUsers() {
        checkEveryEntry();
    }

    @Test
    void theCheckNamesACommandThatIsTakenOutOfTheAcl() {
        server.deliver("acl/users.acl", mounted("users.acl").replace(" +cluster|failover", ""));
        server.kill();
        server.startReleased();
        server.awaitAnswer();

        assertThatThrownBy(this::checkEveryEntry)
                .hasMessageContaining("User _operator has no permissions to run the 'cluster|failover' command");
    }

    @Test
    void theOperatorCanReadNoKey() {
        for (String read : List.of(
                "get k",
                "dump k",
                "keys *",
                "scan 0",
                "randomkey",
                "cluster getkeysinslot 0 1",
                "monitor",
                "sync",
                "psync ? -1",
                "eval x 0",
                "subscribe c",
                "acl setuser _operator allkeys",
                "config set dir x",
                "config get primaryauth",
                "migrate h 1 k 0 1",
                "slowlog get")) {
            assertThat(dryRun("_operator", List.of(read.split(" ")))).as(read).contains("has no permissions");
        }
        // Not even if a command that reads keys joins the catalogue.
        server.call("acl", "setuser", "_operator", "+get");
        assertThat(dryRun("_operator", List.of("get", "k"))).contains("no permissions to access the 'k' key");
    }

    @Test
    void theClientsHandshakeIsHelloAlone() throws ValkeyException {
        server.call("config", "resetstat");
        try (Connections connections = new Connections(cluster -> {})) {
            Connection connection = connections
                    .to("c", List.of(server.endpoint()))
                    .get(server.endpoint().pod());
            connection.open();
            connection.send(Request.of(Command.CLUSTER_MYID));

            assertThat(receivedSinceReset(server)).containsExactlyInAnyOrder("hello", "cluster|myid");
            assertThat(server.call("info", "errorstats")).doesNotContain("errorstat_");
            assertThat(server.call("acl", "log")).isBlank();
        }
    }

    @Test
    void theReplicationEntriesAreThoseThatReplicasSend() {
        Set<String> sent = new TreeSet<>();
        for (String dualChannel : List.of("no", "yes")) {
            LocalPod replica =
                    cluster.blank(Specs.withConfig(Map.of("dual-channel-replication-enabled", dualChannel)), secret);
            String id = server.call("cluster", "myid");
            replica.meet(server);
            server.call("config", "set", "dual-channel-replication-enabled", dualChannel);
            server.call("config", "resetstat");
            eventually(() -> replica.call("cluster", "replicate", id));
            replica.awaitReady();
            sent.addAll(receivedSinceReset(server));
        }

        assertThat(sent)
                .containsExactlyInAnyOrderElementsOf(SystemUser.REPLICATION.commands().stream()
                        .map(Command::aclName)
                        .toList());
        assertThat(server.call("acl", "log")).isBlank();
    }

    @Test
    void theMigrationEntriesAreThoseThatAnotherShardSends() {
        LocalPod target = secondPrimary();
        // Every local pod is in shard 0, so the source is given another shard's name.
        server.call("config", "set", "primaryuser", AclFile.replicationUser(1));
        target.call("config", "resetstat");

        server.call("cluster", "migrateslots", "slotsrange", KEYS_SLOT, KEYS_SLOT, "node", targetId);
        eventually(() -> assertThat(server.call("cluster", "getslotmigrations")).contains("success"));

        // Besides its entries, it sends the slots' keys as ordinary writes.
        assertThat(receivedSinceReset(target))
                .containsExactlyInAnyOrderElementsOf(
                        Stream.concat(SystemUser.MIGRATION.commands().stream().map(Command::aclName), Stream.of("set"))
                                .toList());
        assertThat(target.call("get", "key")).isEqualTo("value");
        assertThat(target.call("acl", "log")).isBlank();
    }

    @Test
    void theMaintainerCanSendAKeyOn() {
        LocalPod target = secondPrimary();
        target.call("cluster", "setslot", KEYS_SLOT, "importing", server.call("cluster", "myid"));
        server.call("cluster", "setslot", KEYS_SLOT, "migrating", targetId);
        target.call("config", "resetstat");

        server.call(
                "migrate",
                target.endpoint().ip(),
                String.valueOf(target.endpoint().port()),
                "key",
                "0",
                "60000",
                "auth2",
                SystemUser.MAINTAINER.username(),
                secret.credentials().of(SystemUser.MAINTAINER).reveal());

        assertThat(receivedSinceReset(target)).containsExactlyInAnyOrder("auth", "select", "restore-asking");
        assertThat(target.call("dbsize")).isEqualTo("1");
    }

    // Whether a command may be replicated is not in the table. But no administrative one is, unless it writes.
    @Test
    void anotherShardMayRunAllThatAServerCanReplicate() {
        Set<String> administrative =
                Set.copyOf(server.call("acl", "cat", "admin").lines().toList());
        Set<String> writing =
                Set.copyOf(server.call("acl", "cat", "write").lines().toList());
        List<String> all = server.call("command", "list").lines().toList();
        List<String> replicable = all.stream()
                .filter(name -> writing.contains(name) || !administrative.contains(name))
                // A server cancels its migrations when it is flushed.
                .filter(name -> !name.matches("flushall|flushdb")
                        && all.stream().noneMatch(other -> other.startsWith(name + "|")))
                .toList();

        assertThat(replicable).contains("pfcount", "publish", "spublish", "multi", "exec", "function|load", "pfdebug");
        assertThat(replicable)
                .allSatisfy(
                        name -> assertThat(dryRunWithArguments(AclFile.replicationUser(1), List.of(name.split("\\|"))))
                                .as(name)
                                .isEqualTo("OK"));
    }

    @Test
    void theExporterCanReadNoKeyNorValue() {
        for (String command : List.of("get k", "slowlog get", "commandlog get 1 slow", "config get primaryauth")) {
            assertThat(dryRun("_exporter", List.of(command.split(" "))))
                    .as(command)
                    .contains("has no permissions");
        }
    }

    @Test
    void anotherShardCanNeitherReplicateNorFlushNorAdminister() {
        for (String command :
                List.of("psync ? -1", "sync", "flushall", "flushdb", "config set dir x", "acl setuser x")) {
            assertThat(dryRun(AclFile.replicationUser(1), List.of(command.split(" "))))
                    .as(command)
                    .contains("has no permissions");
        }
    }

    // A rule that names a command which the server lacks would keep it from starting.
    @Test
    void theAclOfValkey8NamesNoCommandOfValkey9() {
        Pattern since9 = Pattern.compile("\\A\\S+\nsummary\n.*\nsince\n(9\\.|8\\.[1-9])");
        List<String> newer = Arrays.stream(Command.values())
                .map(Command::aclName)
                .filter(name ->
                        since9.matcher(server.call("command", "docs", name)).find())
                .map(name -> "+" + name)
                .toList();

        assertThat(newer).contains("+cluster|migrateslots");
        assertThat(mounted("users.acl").split("\\s")).containsAll(newer);
        assertThat(mounted("users-8.acl").split("\\s"))
                .contains("+cluster|failover")
                .doesNotContainAnyElementsOf(newer);
    }

    private String mounted(String file) {
        return SecretData.text(Rendered.mounted(secret), file).orElseThrow();
    }

    /** A primary with no slots, which both sides know of, beside a server that holds one key. */
    private LocalPod secondPrimary() {
        LocalPod other = cluster.blank(Specs.of(""), secret);
        targetId = other.call("cluster", "myid");
        other.meet(server);
        server.set("key", "value");
        eventually(() -> {
            assertThat(server.call("cluster", "nodes")).contains(targetId);
            assertThat(other.data().resolve("nodes.conf")).content().contains("0-16383");
            assertThat(other.call("cluster", "info")).contains("cluster_state:ok");
        });
        return other;
    }

    private void checkEveryEntry() {
        List<String> replies = new ArrayList<>();
        for (SystemUser user : SystemUser.values()) {
            String name = switch (user) {
                case REPLICATION -> AclFile.replicationUser(0);
                case MIGRATION -> AclFile.replicationUser(1);
                default -> user.username();
            };
            user.commands().forEach(command -> replies.add(dryRunWithArguments(name, command.words())));
        }
        assertThat(replies).containsOnly("OK");
    }

    // DRYRUN counts the arguments before it looks at permissions.
    private String dryRunWithArguments(String user, List<String> command) {
        List<String> words = new ArrayList<>(command);
        String reply = dryRun(user, words);
        while (reply.contains("wrong number of arguments") && words.size() < 10) {
            words.add("0");
            reply = dryRun(user, words);
        }
        return reply;
    }

    private String dryRun(String user, List<String> words) {
        return server.attempt(Stream.concat(Stream.of("acl", "dryrun", user), words.stream())
                        .toArray(String[]::new))
                .output()
                .strip();
    }

    /** Refused commands count too: a replica sends PING before it signs in. */
    private static Set<String> receivedSinceReset(LocalPod server) {
        Map<String, Long> counts = COMMAND_STAT
                .matcher(server.call("info", "commandstats"))
                .results()
                .collect(toMap(
                        stat -> stat.group(1), stat -> Long.parseLong(stat.group(2)) + Long.parseLong(stat.group(3))));
        // The test's own: the reset, and signing in to ask.
        counts.merge("config|resetstat", -1L, Long::sum);
        counts.merge("auth", -1L, Long::sum);
        counts.values().removeIf(count -> count == 0);
        return counts.keySet();
    }
}
