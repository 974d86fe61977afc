package dev.baton.controller.model.desired;

import dev.baton.api.Exporter;
import io.fabric8.kubernetes.api.model.Container;
import io.fabric8.kubernetes.api.model.PodSecurityContext;
import io.fabric8.kubernetes.api.model.Volume;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What a spec adds to the pods, beyond the server and its placement.
 *
 * @param tls plaintext is refused
 * @param exporter present only if it is enabled
 * @param serviceAccountName empty if not set
 */
public record PodOptions(
        boolean tls,
        @Nullable Exporter exporter,
        List<Container> containers,
        List<Container> initContainers,
        List<Volume> volumes,
        Map<String, String> annotations,
        @Nullable PodSecurityContext securityContext,
        String serviceAccountName,
        int graceSeconds) {

    public static final PodOptions DEFAULT =
            new PodOptions(false, null, List.of(), List.of(), List.of(), Map.of(), null, "", 60);
}
