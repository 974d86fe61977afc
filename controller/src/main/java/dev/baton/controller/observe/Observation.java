package dev.baton.controller.observe;

import static java.util.Objects.requireNonNull;

import dev.baton.controller.model.Drift;
import dev.baton.controller.model.Member;
import dev.baton.controller.model.Snapshot;
import dev.baton.controller.valkey.Connection;
import dev.baton.controller.valkey.ValkeyException;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.Secret;
import java.util.Map;
import java.util.function.Supplier;

/** What a pass has found. */
public sealed interface Observation {
    /** The spec is invalid and has never been valid, so there is nothing to look after. */
    record NothingAccepted(String specError) implements Observation {}

    /**
     * A snapshot for the planner, with what acting on it takes.
     *
     * @param resourceVersion that of the {@code ValkeyCluster} as it was read
     * @param corrections for each drifted object, what it should be
     * @param connections the lines over which the servers were observed, by pod uid
     * @param rotatedPasswords the system Secret as it is after one more step of rotation
     */
    record Seen(
            Snapshot snapshot,
            String resourceVersion,
            Map<Drift, HasMetadata> corrections,
            Map<String, Connection> connections,
            Supplier<Secret> rotatedPasswords)
            implements Observation {
        public Connection connection(Member member) {
            return requireNonNull(connections.get(member.pod().orElseThrow().uid()));
        }

        public Connection maintainer(Member member) throws ValkeyException {
            return connection(member).asMaintainer(member.up().orElseThrow().id());
        }

        @Override
        public String toString() {
            // The corrections hold Secrets.
            return "observation of " + snapshot.cluster();
        }
    }
}
