package dev.baton.chaos.scenarios;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.lettuce.core.cluster.SlotHash;
import java.io.IOException;
import java.io.PrintWriter;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One library's adapter process, and the five applications that use it. */
final class ClientLibrary implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(ClientLibrary.class);
    private static final int ANSWER_SECONDS = 15;

    private final String name;
    private final Process process;
    private final PrintWriter requests;
    private final Map<String, CompletableFuture<String>> pending = new ConcurrentHashMap<>();
    private final AtomicInteger ids = new AtomicInteger();
    private final AtomicInteger messages = new AtomicInteger();
    private final Map<String, List<String>> errors = new ConcurrentHashMap<>();
    private final Map<String, Long> slowestMillis = new ConcurrentHashMap<>();
    private final CountDownLatch over = new CountDownLatch(1);
    private final List<Thread> applications = new ArrayList<>();

    ClientLibrary(String name, ProcessBuilder adapter) throws IOException {
        this.name = name;
        process = adapter.redirectError(ProcessBuilder.Redirect.DISCARD).start();
        requests = new PrintWriter(process.outputWriter(UTF_8), true);
        Thread.ofPlatform()
                .daemon()
                .start(() -> process.inputReader(UTF_8)
                        .lines()
                        .map(line -> line.split(" ", 2))
                        .forEach(words -> {
                            if (words[0].equals("message")) {
                                messages.incrementAndGet();
                            } else if (pending.containsKey(words[0])) {
                                pending.remove(words[0]).complete(words[1]);
                            }
                        }));
        List.of("busy", "sparse", "idle", "popper", "subscriber")
                .forEach(application -> call(application, "connect", "connect"));
        call("subscriber", "subscribe", "news");
        assertThat(errors).as("%s connects", name).isEmpty();
        slowestMillis.clear();
    }

    void start() {
        repeat("busy", "set", Duration.ofMillis(50));
        repeat("sparse", "set", Duration.ofSeconds(7));
        repeat("popper", "pop", Duration.ofMillis(50));
    }

    int messages() {
        return messages.get();
    }

    /** Stops the others, and wakes the idle application, which writes to every shard. */
    void finish() throws InterruptedException {
        over.countDown();
        List.of("a", "b", "c").forEach(tag -> call("idle", "set", "{" + tag + "}" + name));
        for (Thread application : applications) {
            application.join();
        }
    }

    /** Each application's errors and slowest call, then the first error of each. */
    List<String> rows(String subscriber) {
        String cells = Stream.of("busy", "sparse", "idle", "popper")
                .map(application -> "%-20s"
                        .formatted(errors.getOrDefault(application, List.of()).size() + " errors, "
                                + slowestMillis.get(application) + " ms"))
                .collect(joining(" "));
        return Stream.concat(
                        Stream.of("%-10s %s %s".formatted(name, cells, subscriber)),
                        errors.entrySet().stream()
                                .map(entry -> "    " + entry.getKey() + ": "
                                        + entry.getValue().getFirst()))
                .toList();
    }

    private void repeat(String application, String operation, Duration pause) {
        applications.add(Thread.ofPlatform().daemon().start(() -> {
            try {
                for (int i = 0; !over.await(i == 0 ? 0 : pause.toMillis(), TimeUnit.MILLISECONDS); i++) {
                    call(application, operation, name + ":" + application + ":" + i);
                }
            } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
            }
        }));
    }

    private void call(String application, String operation, String key) {
        String id = String.valueOf(ids.incrementAndGet());
        CompletableFuture<String> answer = new CompletableFuture<>();
        pending.put(id, answer);
        long start = System.nanoTime();
        requests.println(String.join(" ", id, application, operation, key));
        String text = answer.completeOnTimeout(
                        "no answer in " + ANSWER_SECONDS + " s", ANSWER_SECONDS, TimeUnit.SECONDS)
                .join();
        slowestMillis.merge(application, (System.nanoTime() - start) / 1_000_000, Math::max);
        if (!text.equals("ok")) {
            LOG.info("{} {}, slot {}: {}", name, application, SlotHash.getSlot(key), text);
            errors.computeIfAbsent(application, first -> new CopyOnWriteArrayList<>())
                    .add(text);
        }
    }

    @Override
    public void close() {
        over.countDown();
        process.destroy();
    }
}
