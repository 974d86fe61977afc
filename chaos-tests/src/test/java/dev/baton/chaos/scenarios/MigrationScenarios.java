package dev.baton.chaos.scenarios;

import static org.assertj.core.api.Assertions.assertThat;

import dev.baton.chaos.harness.Member;
import dev.baton.chaos.harness.TestCluster;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** A shard that is added while applications use more than plain keys. */
class MigrationScenarios {
    private static final String SPEC = "{shards: 1, replicas: 0}";

    @RegisterExtension
    static final Stage stage = new Stage();

    @Test
    void functionsReachANewShard() {
        TestCluster cluster = stage.fresh(SPEC);
        cluster.primary(0).call("FUNCTION", "LOAD", """
                #!lua name=greetings
                server.register_function('greet', function() return 'hello' end)""");

        cluster.edit("{shards: 2}");
        cluster.awaitReady();

        assertThat(cluster.primary(1).call("FCALL", "greet", "0")).isEqualTo("hello");
    }

    @Test
    void commandsThatAreReplicatedButAreNoWritesTravelToo() {
        TestCluster cluster = stage.fresh(SPEC);
        Member source = cluster.primary(0);
        Keys.FEW.write(cluster);
        Keys.FEW.slowSnapshots(source, Duration.ofSeconds(4));

        try (ClientLoop loop = new ClientLoop(source, MigrationScenarios::round)) {
            cluster.edit("{shards: 2}");
            cluster.awaitReady();
            assertThat(loop.finish()).anyMatch(reply -> reply.startsWith("MOVED"));
        }

        // No client called the new shard, so these came with the migration.
        assertThat(cluster.primary(1).call("INFO", "commandstats")).contains("cmdstat_pfcount:", "cmdstat_incr:");
        Keys.FEW.assertKept(cluster);
    }

    // The tags are one in each quarter of the slots. PFCOUNT is replicated only when it has to count again.
    private static String round(int round) {
        return """
                PFADD {%1$c}visitors %2$d
                PFCOUNT {%1$c}visitors
                SPUBLISH {%1$c}news %2$d
                MULTI
                INCR {%1$c}one
                INCR {%1$c}other
                EXEC""".formatted("abcd".charAt(round % 4), round);
    }
}
