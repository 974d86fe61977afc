package dev.baton.chaos.harness;

import static java.util.function.Predicate.not;

import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.fabric8.kubernetes.client.RequestConfigBuilder;
import io.fabric8.kubernetes.client.dsl.base.PatchContext;
import io.fabric8.kubernetes.client.dsl.base.PatchType;
import java.net.HttpURLConnection;
import java.time.Duration;
import java.util.List;

/** What an administrator or an autoscaler does to nodes. */
public record Nodes(KubernetesClient client) {
    private static final String AUTOSCALER = "ToBeDeletedByClusterAutoscaler";

    /** The nodes that take members. */
    public List<String> workers() {
        return client.nodes().withoutLabel("baton.dev/harness").list().getItems().stream()
                .map(node -> node.getMetadata().getName())
                .toList();
    }

    public void cordon(String node) {
        patch(node, "{\"spec\": {\"unschedulable\": true}}");
    }

    public void taintForRemoval(String node) {
        patch(node, "{\"spec\": {\"taints\": [{\"key\": \"%s\", \"effect\": \"NoSchedule\"}]}}".formatted(AUTOSCALER));
    }

    /** Undoes a cordon or a taint, and waits until the node is ready. */
    public void restore(String node) {
        patch(node, "{\"spec\": {\"unschedulable\": null, \"taints\": null}}");
        Waiting.upTo(Duration.ofMinutes(2), node + " to be ready")
                .until(() -> client.nodes().withName(node).isReady());
    }

    /** What {@code kubectl drain} does with no {@code --force}: it evicts, and only pods that have a controller. */
    public void drain(String node) {
        cordon(node);
        Waiting.upTo(Duration.ofMinutes(3), node + " to be empty").until(() -> {
            List<Pod> pods = client.pods()
                    .inAnyNamespace()
                    .withField("spec.nodeName", node)
                    .withLabel("valkey.baton.dev/cluster")
                    .list()
                    .getItems();
            pods.stream().filter(not(Pod::isMarkedForDeletion)).forEach(this::evict);
            return pods.isEmpty();
        });
    }

    /** Asks for one eviction, and says whether the disruption budget allowed it. */
    public boolean evict(Pod pod) {
        if (pod.getMetadata().getOwnerReferences().stream()
                .noneMatch(owner -> Boolean.TRUE.equals(owner.getController()))) {
            throw new AssertionError(pod.getMetadata().getName() + " has no controller, so a drain would need --force");
        }
        // The client's own retries would hide a refusal for seconds.
        KubernetesClient once = client.newClient(
                        new RequestConfigBuilder(client.getConfiguration().getRequestConfig())
                                .withRequestRetryBackoffLimit(0)
                                .build())
                .adapt(KubernetesClient.class);
        try {
            return once.pods().resource(pod).evict();
        } catch (KubernetesClientException e) {
            if (e.getCode() != HttpURLConnection.HTTP_NOT_FOUND) {
                throw e;
            }
            return false;
        }
    }

    private void patch(String node, String json) {
        client.nodes().withName(node).patch(PatchContext.of(PatchType.JSON_MERGE), json);
    }
}
