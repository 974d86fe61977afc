package dev.baton.chaos.scenarios;

import static org.assertj.core.api.Assertions.assertThat;

import dev.baton.chaos.harness.Member;
import dev.baton.chaos.harness.TestCluster;
import dev.baton.chaos.harness.Waiting;
import java.time.Duration;

/** Numbered keys of one size, for scenarios that need data at rest and no ledger. */
record Keys(String prefix, int count, int bytes) {

    /** Enough to reach every shard. */
    static final Keys FEW = new Keys("few", 200, 16);

    // Each server tries every key, and passes over those of other shards.
    private static final String EACH = """
            #!lua flags=allow-cross-slot-keys%s
            local found = 0
            for i = 1, tonumber(ARGV[2]) do
              local key = ARGV[1] .. ':' .. i
              local value = key .. string.rep('.', tonumber(ARGV[3]) - #key)
              if %s then found = found + 1 end
            end
            return found""";
    private static final String WRITE = EACH.formatted("", "redis.pcall('SET', key, value).ok");
    private static final String READ = EACH.formatted(",no-writes", "redis.pcall('GET', key) == value");

    void write(TestCluster cluster) {
        write(cluster, Login.generated(cluster));
    }

    /** Each shard's keys are one transaction, to its replicas and in its append-only file. */
    void write(TestCluster cluster, Login login) {
        assertThat(run(WRITE, cluster, login)).as("%s keys written", prefix).isEqualTo(count);
    }

    void assertKept(TestCluster cluster) {
        assertKept(cluster, Login.generated(cluster));
    }

    void assertKept(TestCluster cluster, Login login) {
        assertThat(run(READ, cluster, login))
                .as("%s keys with their values", prefix)
                .isEqualTo(count);
    }

    /** Makes the server take this long to write all of these keys to a snapshot, until it restarts. */
    void slowSnapshots(Member member, Duration time) {
        long microsPerKey = time.toMillis() * 1000 / count;
        member.call("CONFIG", "SET", "rdb-key-save-delay", String.valueOf(microsPerKey));
    }

    /** Waits until the replica has as many keys, of any name, as its primary. */
    static void awaitCopied(TestCluster cluster, int shard) {
        Waiting.upTo(Duration.ofSeconds(20), "the replica to have every key")
                .untilAsserted(() -> assertThat(cluster.replica(shard).call("DBSIZE"))
                        .isEqualTo(cluster.primary(shard).call("DBSIZE")));
    }

    private int run(String script, TestCluster cluster, Login login) {
        return cluster.status().shards().stream()
                .map(shard -> cluster.primary(shard.index()))
                .map(primary -> login.call(primary, "EVAL", script, "0", prefix, "" + count, "" + bytes))
                .mapToInt(Integer::parseInt)
                .sum();
    }
}
