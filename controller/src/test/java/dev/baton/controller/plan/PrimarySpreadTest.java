package dev.baton.controller.plan;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PrimarySpreadTest {
    @ParameterizedTest
    @CsvSource({
        "ab bc ca,",
        "ab ac bc, HandOver 1-0",
        "ab ab bc, HandOver 2-0",
        "ab ab ba,",
        "ab ab,",
        "ab ab ba ba,",
        "ab ac ba ca, ",
        "ab ad ba ca, HandOver 1-0"
    })
    void aCrowdedNodeIsRelievedWherePlacementAllows(String placement, String action) {
        assertThat(actions(placement.split(" "), sketch -> {}))
                .isEqualTo(Stream.ofNullable(action).toList());
    }

    @Test
    void zonesCountToo() {
        assertThat(actions(
                        new String[] {"ab", "cd", "ef"},
                        sketch -> IntStream.range(0, 6)
                                .forEach(i -> sketch.member(i / 2, i % 2).zone = "xyxzyx".substring(i, i + 1))))
                .containsExactly("HandOver 1-0");
    }

    @Test
    void aPausedClusterIsLeftAlone() {
        assertThat(actions(new String[] {"ab", "ac", "bc"}, sketch -> sketch.paused = true))
                .isEmpty();
    }

    @Test
    void handOversAlwaysComeToAnEnd() {
        Random random = new Random(1);
        for (int round = 0; round < 500; round++) {
            String[] shards = IntStream.range(0, 3 + random.nextInt(4))
                    .mapToObj(shard -> "" + (char) ('a' + random.nextInt(5)) + (char) ('a' + random.nextInt(5)))
                    .toArray(String[]::new);
            int zones = 1 + random.nextInt(3);
            Consumer<Sketch> inZones = sketch -> IntStream.range(0, 2 * shards.length)
                    .mapToObj(i -> sketch.member(i / 2, i % 2))
                    .forEach(member -> member.zone = "zone-" + member.node.charAt(0) % zones);
            Set<List<String>> seen = new HashSet<>();
            for (List<String> next = actions(shards, inZones); !next.isEmpty(); next = actions(shards, inZones)) {
                assertThat(seen.add(List.of(shards)))
                        .as("%s comes round again", List.of(shards))
                        .isTrue();
                int shard = next.getFirst().charAt("HandOver ".length()) - '0';
                shards[shard] = new StringBuilder(shards[shard]).reverse().toString();
            }
        }
    }

    private static List<String> actions(String[] shards, Consumer<Sketch> more) {
        Sketch sketch = new Sketch(shards.length, 1);
        sketch.placed(shards);
        more.accept(sketch);
        return Sketch.actions(new Planner().plan(sketch.build()));
    }
}
