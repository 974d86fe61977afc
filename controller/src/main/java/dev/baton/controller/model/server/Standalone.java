package dev.baton.controller.model.server;

import java.util.Optional;

/**
 * What a server with cluster mode off says of itself, beyond what any server does.
 *
 * @param upstream the IP and port that it replicates, with a space between; absent if it takes itself for a primary
 * @param unheardSeconds for how long a replica has had no word from there
 * @param files what its start script found in its data directory
 * @param needsReplicas it refuses writes while no replica answers
 * @param stillIn for one that was promoted and has taken no write since, the history that it came from
 */
public record Standalone(
        Optional<String> upstream,
        long unheardSeconds,
        HeldServer files,
        boolean needsReplicas,
        Optional<String> stillIn) {}
