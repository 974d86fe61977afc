package dev.baton.chaos.workload;

import java.util.List;

/** All that the workload found. {@code applications} is empty unless default clients were asked for. */
public record Outcome(LedgerReport ledger, List<ApplicationReport> applications, WitnessReport witness) {}
