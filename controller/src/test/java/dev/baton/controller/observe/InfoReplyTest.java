package dev.baton.controller.observe;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.stream.IntStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.LongRange;
import net.jqwik.api.constraints.Size;
import org.junit.jupiter.api.Test;

class InfoReplyTest {
    private final InfoReply info = InfoReply.parse("""
            # Replication
            role:slave
            master_host:fd00::1
            master_link_down_since_seconds:-1

            # Errorstats
            errorstat_MOVED:count=3
            """.replace("\n", "\r\n"));

    @Test
    void readsEachKindOfField() {
        assertThat(info.isPrimary()).isFalse();
        assertThat(info.text("master_host")).isEqualTo("fd00::1");
        assertThat(info.number("master_link_down_since_seconds")).isEqualTo(-1);
        assertThat(info.count("errorstat_MOVED")).isEqualTo(3);
    }

    @Test
    void aMissingFieldReadsAsEmpty() {
        assertThat(info.text("paused_reason")).isEmpty();
        assertThat(info.number("slave_repl_offset")).isZero();
        assertThat(info.count("errorstat_ASK")).isZero();
    }

    @Property(seed = "1")
    void keysAreSummedOverAllDatabases(@ForAll @Size(max = 16) List<@LongRange(max = 1L << 40) Long> keys) {
        String reply = IntStream.range(0, keys.size())
                .mapToObj(db -> "db%d:keys=%d,expires=5,avg_ttl=9\r\n".formatted(db, keys.get(db)))
                .collect(joining("", "# Keyspace\r\n", ""));

        assertThat(InfoReply.parse(reply).keys())
                .isEqualTo(keys.stream().mapToLong(Long::longValue).sum());
    }
}
