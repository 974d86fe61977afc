package dev.baton.controller.observe;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.baton.controller.model.ClusterId;
import io.fabric8.kubernetes.api.model.ConfigMap;
import io.fabric8.kubernetes.api.model.Secret;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

class RecentListsTest {
    private static final ClusterId CLUSTER = new ClusterId("ns", "c", "uid");

    private final AtomicInteger requests = new AtomicInteger();
    private Instant now = Instant.EPOCH;
    private final RecentLists lists = new RecentLists(() -> now);

    @Test
    void aListIsUsedAgainUntilItsKindChangesBatonActsOrItIsOld() {
        assertThat(requestsAfterReading()).isEqualTo(1);
        lists.changed("ns", "c", ConfigMap.class);
        lists.changed("ns", "other", Secret.class);
        assertThat(requestsAfterReading()).isEqualTo(1);

        lists.changed("ns", "c", Secret.class);
        assertThat(requestsAfterReading()).isEqualTo(2);
        lists.discard(CLUSTER);
        assertThat(requestsAfterReading()).isEqualTo(3);
        now = now.plusSeconds(2);
        assertThat(requestsAfterReading()).isEqualTo(4);
    }

    @Test
    void aChangeThatOvertakesTheAnswerDiscardsIt() {
        CompletableFuture<List<Secret>> answer = new CompletableFuture<>();
        var asked = lists.get(CLUSTER, Secret.class, answer::join);

        lists.changed("ns", "c", Secret.class);
        answer.complete(List.of());
        asked.join();

        assertThat(requestsAfterReading()).isEqualTo(1);
    }

    @Test
    void aFailureIsNotKept() {
        assertThatThrownBy(() -> lists.get(CLUSTER, Secret.class, () -> {
                            throw new IllegalStateException("no answer");
                        })
                        .join())
                .hasMessageContaining("no answer");

        assertThat(requestsAfterReading()).isEqualTo(1);
    }

    private int requestsAfterReading() {
        lists.get(CLUSTER, Secret.class, () -> {
                    requests.incrementAndGet();
                    return List.of();
                })
                .join();
        return requests.get();
    }
}
