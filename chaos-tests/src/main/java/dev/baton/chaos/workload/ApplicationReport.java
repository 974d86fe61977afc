package dev.baton.chaos.workload;

import java.util.List;

/**
 * What one application on a client's default settings saw.
 *
 * @param firstErrors the text of the first few errors
 */
public record ApplicationReport(String name, int succeeded, int errors, long slowestMillis, List<String> firstErrors) {

    public String summary() {
        return "%s: %d writes, %d errors, slowest %d ms".formatted(name, succeeded, errors, slowestMillis);
    }
}
