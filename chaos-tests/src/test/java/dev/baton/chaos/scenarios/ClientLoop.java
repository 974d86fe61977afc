package dev.baton.chaos.scenarios;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import dev.baton.chaos.harness.Member;
import io.fabric8.kubernetes.client.dsl.ExecWatch;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.function.IntFunction;

/** One {@code valkey-cli} in a member's pod, which sends that server commands that the ledger does not. */
final class ClientLoop implements AutoCloseable {
    private static final String CLI = "IFS= read -r p; VALKEYCLI_AUTH=$p exec valkey-cli --raw";
    private static final int PERIOD_MILLIS = 20;
    private static final int MOST_ROUNDS = 20_000;

    private final ByteArrayOutputStream output = new ByteArrayOutputStream();
    private final ScheduledExecutorService pace = Executors.newSingleThreadScheduledExecutor();
    private final ExecWatch exec;
    private final Future<?> sending;
    private int rounds;

    /** {@code commands} gives each round's commands, one a line. Rounds count from 1. */
    ClientLoop(Member member, IntFunction<String> commands) {
        exec = member.resource()
                .inContainer("server")
                .redirectingInput()
                .writingOutput(output)
                .writingError(output)
                .exec("sh", "-c", CLI);
        send(member.cluster().password());
        sending = pace.scheduleWithFixedDelay(
                () -> {
                    if (rounds < MOST_ROUNDS) {
                        send(commands.apply(++rounds));
                    }
                },
                0,
                PERIOD_MILLIS,
                MILLISECONDS);
    }

    /** Ends the loop, and returns every line of every reply. */
    List<String> finish() {
        assertThat(sending.isDone()).as("the loop broke off").isFalse();
        pace.close();
        assertThat(rounds).as("rounds").isBetween(1, MOST_ROUNDS - 1);
        send("quit");
        exec.exitCode().orTimeout(20, SECONDS).join();
        return output.toString(UTF_8).lines().toList();
    }

    private void send(String lines) {
        try {
            exec.getInput().write((lines + "\n").getBytes(UTF_8));
            exec.getInput().flush();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    @Override
    public void close() {
        pace.shutdownNow();
        exec.close();
    }
}
