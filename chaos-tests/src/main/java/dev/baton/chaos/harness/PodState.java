package dev.baton.chaos.harness;

import io.fabric8.kubernetes.api.model.ContainerStatus;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.client.readiness.Readiness;
import java.util.Map;
import java.util.Objects;

/**
 * A member's pod at one moment.
 *
 * @param leaving whether it has been deleted or is being, or its server is being stopped in place
 * @param start how often its server has been restarted in place
 * @param withdrawn whether it is leaving, and still runs but is out of its Service
 * @param serving whether it is ready, not leaving, and not restarting in place
 */
public record PodState(
        String name,
        String uid,
        int shard,
        String revision,
        String ip,
        int restarts,
        int start,
        boolean leaving,
        boolean withdrawn,
        boolean serving) {

    public static PodState of(Pod pod) {
        return of(pod, false);
    }

    static PodState of(Pod pod, boolean deleted) {
        Map<String, String> labels = pod.getMetadata().getLabels();
        Map<String, String> notes = pod.getMetadata().getAnnotations();
        int start = Integer.parseInt(
                notes.getOrDefault("valkey.baton.dev/start", "0").split(" ", 2)[0]);
        boolean stopping = notes.getOrDefault("valkey.baton.dev/restart", "").endsWith(" " + (start + 1));
        boolean leaving = deleted || pod.isMarkedForDeletion() || stopping;
        return new PodState(
                pod.getMetadata().getName(),
                pod.getMetadata().getUid(),
                Integer.parseInt(Objects.requireNonNull(labels.get("valkey.baton.dev/shard"))),
                Objects.requireNonNull(labels.get("valkey.baton.dev/revision")),
                Objects.requireNonNullElse(pod.getStatus().getPodIP(), ""),
                pod.getStatus().getContainerStatuses().stream()
                        .mapToInt(ContainerStatus::getRestartCount)
                        .sum(),
                start,
                leaving,
                leaving
                        && pod.getStatus().getPhase().equals("Running")
                        && !labels.containsKey("valkey.baton.dev/routed"),
                !leaving && !labels.containsKey("valkey.baton.dev/restarting") && Readiness.isPodReady(pod));
    }
}
