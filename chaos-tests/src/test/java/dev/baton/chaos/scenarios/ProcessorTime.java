package dev.baton.chaos.scenarios;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;

/** This machine's processor time since it started, in ticks. */
record ProcessorTime(long idle, long total) {
    static ProcessorTime read() {
        try {
            // cpu user nice system idle iowait irq softirq steal
            long[] ticks = Arrays.stream(
                            Files.readAllLines(Path.of("/proc/stat")).getFirst().split(" +"))
                    .skip(1)
                    .limit(8)
                    .mapToLong(Long::parseLong)
                    .toArray();
            return new ProcessorTime(ticks[3] + ticks[4], Arrays.stream(ticks).sum());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    double busyPercentSince(ProcessorTime before) {
        return 100 - 100.0 * (idle - before.idle) / (total - before.total);
    }
}
