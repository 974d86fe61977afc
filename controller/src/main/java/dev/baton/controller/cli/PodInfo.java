package dev.baton.controller.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.toMap;

import dev.baton.controller.kube.ServerContainer;
import dev.baton.controller.observe.Concurrently;
import dev.baton.controller.observe.InfoReply;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.fabric8.kubernetes.client.dsl.ExecWatch;
import java.io.ByteArrayOutputStream;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletionException;
import java.util.concurrent.TimeUnit;

/** Reads a server's {@code INFO} through its pod's own scripts. Offsets and sizes change too often to be in status. */
final class PodInfo {
    private static final String ASK = ". /etc/baton/scripts/common.sh; bounded=; ask_self info";

    private PodInfo() {}

    /** By pod name. A pod is left out if its server does not answer, or if the person may not exec into it. */
    static Map<String, InfoReply> of(KubernetesClient client, List<Pod> pods) {
        return Concurrently.map(pods, pod -> read(client, pod).map(info -> Map.entry(Kubectl.name(pod), info))).stream()
                .flatMap(Optional::stream)
                .collect(toMap(Map.Entry::getKey, Map.Entry::getValue));
    }

    private static Optional<InfoReply> read(KubernetesClient client, Pod pod) {
        ByteArrayOutputStream output = new ByteArrayOutputStream();
        try (ExecWatch exec = client.pods()
                .resource(pod)
                .inContainer(ServerContainer.NAME)
                .writingOutput(output)
                .withReadyWaitTimeout(0)
                .exec("sh", "-c", ASK)) {
            return exec.exitCode().orTimeout(5, TimeUnit.SECONDS).join() == 0
                    ? Optional.of(InfoReply.parse(output.toString(UTF_8)))
                    : Optional.empty();
        } catch (KubernetesClientException | CompletionException unavailable) {
            return Optional.empty();
        }
    }
}
