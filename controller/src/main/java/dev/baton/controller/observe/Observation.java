package dev.baton.controller.observe;

import static java.util.Objects.requireNonNull;

import dev.baton.acl.Command;
import dev.baton.controller.kube.Rendering;
import dev.baton.controller.model.Snapshot;
import dev.baton.controller.model.member.Member;
import dev.baton.controller.valkey.Connection;
import dev.baton.controller.valkey.Request;
import dev.baton.controller.valkey.ValkeyException;
import io.fabric8.kubernetes.api.model.ConfigMap;
import java.util.Map;
import java.util.Optional;

/** What a pass has found. */
public sealed interface Observation {
    /** The spec is invalid and has never been valid, so there is nothing to look after. */
    record NothingAccepted(String specError) implements Observation {}

    /**
     * A snapshot for the planner, with what acting on it takes.
     *
     * @param resourceVersion that of the {@code ValkeyCluster} as it was read
     * @param generation likewise
     * @param acceptedSpec where its history is stored
     * @param connections the lines over which the servers were observed, by pod uid
     */
    record Seen(
            Snapshot snapshot,
            String resourceVersion,
            long generation,
            Optional<ConfigMap> acceptedSpec,
            Rendering rendering,
            Map<String, Connection> connections)
            implements Observation {
        public Connection connection(Member member) {
            return requireNonNull(connections.get(member.pod().orElseThrow().uid()));
        }

        public Connection maintainer(Member member) throws ValkeyException {
            return snapshot.desired().isClustered()
                    ? connection(member).asMaintainer(member.answer().id())
                    : connection(member)
                            .asMaintainer(
                                    Request.of(Command.INFO, "server"),
                                    member.answer().runId());
        }
    }
}
