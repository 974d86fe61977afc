package dev.baton.chaos.workload;

import static java.util.Objects.requireNonNullElse;

import dev.baton.chaos.workload.WitnessReport.Refusal;
import dev.baton.chaos.workload.WitnessReport.Server;
import io.lettuce.core.ClientOptions;
import io.lettuce.core.RedisClient;
import io.lettuce.core.RedisException;
import io.lettuce.core.RedisURI;
import io.lettuce.core.SocketOptions;
import io.lettuce.core.api.StatefulRedisConnection;
import io.lettuce.core.api.sync.RedisCommands;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Keeps reading every member's ACL LOG, since a server's log ends with the server. */
final class AclWitness {

    private static final Logger LOG = LoggerFactory.getLogger(AclWitness.class);
    private static final Duration INTERVAL = Duration.ofMillis(100);
    private static final int POLLS_PER_DISCOVERY = 3;
    private static final int WHOLE_LOG = 10_000;
    private static final Pattern MEMBER =
            Pattern.compile("(?m)^\\w{40} ([\\da-f.:]+):([1-9]\\d*)@\\d+(?:,([\\w.-]+))?");
    private static final Pattern RUN_ID = Pattern.compile("run_id:(\\w+)");
    // Behind a member's Service, the local end of the connection is the pod's own address.
    private static final Pattern POD_IP = Pattern.compile("laddr=\\[?([^\\s\\]]+)]?:\\d+");

    private final Target seed;
    private final Pace pace;
    private final RedisClient client = RedisClient.create();
    private final Map<Target, Thread> watchers = new ConcurrentHashMap<>();
    private final Set<Server> servers = ConcurrentHashMap.newKeySet();
    private final Set<Refusal> refusals = ConcurrentHashMap.newKeySet();

    AclWitness(Target seed, Duration limit) {
        this.seed = seed;
        this.pace = new Pace(limit);
        client.setOptions(ClientOptions.builder()
                // Each new connection must find out which server it has reached.
                .autoReconnect(false)
                .socketOptions(SocketOptions.builder()
                        .connectTimeout(Duration.ofMillis(300))
                        .build())
                .build());
    }

    void start() {
        try (StatefulRedisConnection<String, String> connection = client.connect(seed.uri())) {
            discover(connection.sync());
        }
    }

    WitnessReport finish() throws InterruptedException {
        pace.stop();
        for (Thread watcher : watchers.values()) {
            watcher.join();
        }
        return new WitnessReport(List.copyOf(servers), List.copyOf(refusals));
    }

    // Gossip gives a newcomer's IP before its name. No certificate has that IP, and handshakes that fail ten times a
    // second starve the servers.
    static List<Target> members(Target seed, String clusterNodes) {
        return MEMBER.matcher(clusterNodes)
                .results()
                .filter(match -> !seed.tls() || match.group(3) != null)
                .map(match ->
                        seed.at(requireNonNullElse(match.group(3), match.group(1)), Integer.parseInt(match.group(2))))
                .toList();
    }

    private void discover(RedisCommands<String, String> commands) {
        members(seed, commands.clusterNodes())
                .forEach(found -> watchers.computeIfAbsent(
                        found,
                        member -> Thread.ofPlatform().name("witness-" + member).start(() -> watch(member))));
    }

    private void watch(Target member) {
        RedisURI uri = RedisURI.builder(member.uri())
                .withTimeout(Duration.ofSeconds(3))
                .build();
        do {
            try (StatefulRedisConnection<String, String> connection = client.connect(uri)) {
                follow(connection.sync());
            } catch (RedisException e) {
                // Members come and go. The harness checks that none was missed.
                LOG.debug("{}: {}", member, e.toString());
            }
        } while (pace.next(INTERVAL));
    }

    private void follow(RedisCommands<String, String> commands) {
        Server server = new Server(find(POD_IP, commands.clientInfo()), find(RUN_ID, commands.info("server")));
        read(server, commands);
        if (servers.add(server)) {
            LOG.info("witnessing {}", server);
        }
        for (int poll = 0; pace.next(INTERVAL); poll++) {
            read(server, commands);
            if (poll % POLLS_PER_DISCOVERY == 0) {
                discover(commands);
            }
        }
        read(server, commands);
    }

    private void read(Server server, RedisCommands<String, String> commands) {
        for (Map<String, Object> entry : commands.aclLog(WHOLE_LOG)) {
            Refusal refusal =
                    new Refusal(server, field(entry, "username"), field(entry, "reason"), field(entry, "object"));
            if (refusals.add(refusal)) {
                LOG.warn("{}", refusal);
            }
        }
    }

    private static String field(Map<String, Object> entry, String name) {
        return String.valueOf(entry.get(name));
    }

    private static String find(Pattern pattern, String reply) {
        Matcher matcher = pattern.matcher(reply);
        if (!matcher.find()) {
            throw new IllegalStateException("the server's reply has no " + pattern);
        }
        return matcher.group(1);
    }
}
