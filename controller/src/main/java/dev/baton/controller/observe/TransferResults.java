package dev.baton.controller.observe;

import static java.util.Objects.requireNonNullElse;

import dev.baton.controller.kube.ServerContainer;
import dev.baton.controller.model.backup.JobResult;
import io.fabric8.kubernetes.api.model.ContainerState;
import io.fabric8.kubernetes.api.model.ContainerStateTerminated;
import io.fabric8.kubernetes.api.model.ContainerStatus;
import io.fabric8.kubernetes.client.utils.KubernetesSerialization;
import java.util.List;
import java.util.Optional;

/** Reads what a container that handles backups has said at its end. */
final class TransferResults {
    private static final KubernetesSerialization JSON = new KubernetesSerialization();

    private TransferResults() {}

    static Optional<ContainerStatus> container(List<ContainerStatus> all) {
        return all.stream()
                .filter(it -> it.getName().equals(ServerContainer.TRANSFER))
                .findFirst();
    }

    /** Its present end or, while it runs again, its last. */
    static Optional<ContainerStateTerminated> end(ContainerStatus container) {
        return Optional.ofNullable(container.getState())
                .map(ContainerState::getTerminated)
                .or(() -> Optional.ofNullable(container.getLastState()).map(ContainerState::getTerminated));
    }

    // One that was killed has left the end of its log, or nothing.
    static JobResult of(ContainerStateTerminated end) {
        String message = requireNonNullElse(end.getMessage(), "");
        return message.startsWith("{") && message.endsWith("}")
                ? JSON.unmarshal(message, JobResult.class)
                : JobResult.failed("the container " + ServerContainer.TRANSFER + PodReader.describe(end), false);
    }
}
