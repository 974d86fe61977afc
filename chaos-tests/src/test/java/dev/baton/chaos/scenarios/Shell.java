package dev.baton.chaos.scenarios;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** Runs a program as a person would: against the sandbox, from a directory outside the checkout. */
record Shell(Path directory) {
    static final String SANDBOX =
            Path.of("chaos-tests/sandbox/sandbox").toAbsolutePath().toString();

    record Result(int exitCode, String output) {}

    /** Returns what it printed, and fails unless it succeeds. */
    String run(String... command) {
        Result result = attempt(command);
        assertThat(result.exitCode())
                .as("%s: %s", String.join(" ", command), result.output())
                .isZero();
        return result.output();
    }

    Result attempt(String... command) {
        try {
            Process process = prepare(command).redirectErrorStream(true).start();
            String output = new String(process.getInputStream().readAllBytes(), UTF_8);
            return new Result(process.onExit().join().exitValue(), output.strip());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** The directory comes first on the path, so that kubectl finds a plugin that is there. */
    ProcessBuilder prepare(String... command) {
        List<String> line =
                new ArrayList<>(List.of("sh", "-c", "eval \"$(\"$0\" env)\"; PATH=$PWD:$PATH; exec \"$@\"", SANDBOX));
        line.addAll(List.of(command));
        return new ProcessBuilder(line).directory(directory.toFile());
    }

    /** Copies one of the project's files here, and returns its new name. */
    String bring(String file) {
        run("cp", Path.of(file).toAbsolutePath().toString(), ".");
        return "./" + Path.of(file).getFileName();
    }

    String write(String name, String text) {
        try {
            Files.createDirectories(directory.resolve(name).getParent());
            Files.writeString(directory.resolve(name), text);
            return name;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
