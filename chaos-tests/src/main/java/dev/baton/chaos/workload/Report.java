package dev.baton.chaos.workload;

import org.jspecify.annotations.Nullable;

/**
 * The workload pod's answer to any request.
 *
 * @param acknowledged the ledger's acknowledged writes so far
 * @param outcome absent until the workload has been told to finish and has read everything back
 */
public record Report(int acknowledged, @Nullable Outcome outcome) {}
