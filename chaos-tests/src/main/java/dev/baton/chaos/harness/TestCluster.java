package dev.baton.chaos.harness;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import dev.baton.api.ConditionType;
import dev.baton.api.ValkeyCluster;
import dev.baton.api.ValkeyClusterStatus;
import io.fabric8.kubernetes.api.model.Condition;
import io.fabric8.kubernetes.api.model.GenericKubernetesResource;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.PodList;
import io.fabric8.kubernetes.api.model.SecretBuilder;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.dsl.FilterWatchListDeletable;
import io.fabric8.kubernetes.client.dsl.PodResource;
import io.fabric8.kubernetes.client.dsl.Resource;
import io.fabric8.kubernetes.client.dsl.base.PatchContext;
import io.fabric8.kubernetes.client.dsl.base.PatchType;
import io.fabric8.kubernetes.client.dsl.base.ResourceDefinitionContext;
import java.time.Duration;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Predicate;
import org.awaitility.core.ConditionTimeoutException;

/** One ValkeyCluster, alone in its namespace. Specs are YAML, as a user writes them. */
public record TestCluster(Testbed testbed, String namespace, String name) implements AutoCloseable {

    private static final Duration PATIENCE = Duration.ofMinutes(3);

    public KubernetesClient client() {
        return testbed.client();
    }

    public void create(String spec) {
        GenericKubernetesResource resource = client().getKubernetesSerialization()
                .unmarshal("""
                        apiVersion: valkey.baton.dev/v1alpha1
                        kind: ValkeyCluster
                        metadata: {name: %s}
                        spec: %s
                        """.formatted(name, spec), GenericKubernetesResource.class);
        testbed.backend()
                .valkeyImage()
                .ifPresent(image -> resource.<Map<String, Object>>get("spec").putIfAbsent("image", image));
        client().genericKubernetesResources(ResourceDefinitionContext.fromResourceType(ValkeyCluster.class))
                .inNamespace(namespace)
                .resource(resource)
                .create();
    }

    /** Merges the YAML into the spec; {@code null} removes a field. */
    public void edit(String spec) {
        JsonNode patch = client().getKubernetesSerialization().unmarshal("spec: " + spec, JsonNode.class);
        if (patch.at("/spec/image").isNull()) {
            testbed.backend()
                    .valkeyImage()
                    .ifPresent(image -> patch.withObject("/spec").put("image", image));
        }
        resource().patch(PatchContext.of(PatchType.JSON_MERGE), patch.toString());
    }

    /** Makes an edit of no consequence, so that the next wait accepts only a pass that begins after this call. */
    public void outdateStatus() {
        int deadline = resource().require().getSpec().rollout().progressDeadlineSeconds();
        edit("{rollout: {progressDeadlineSeconds: %d}}".formatted(deadline + 1));
    }

    public Resource<ValkeyCluster> resource() {
        return client().resources(ValkeyCluster.class).inNamespace(namespace).withName(name);
    }

    public ValkeyClusterStatus status() {
        return resource().require().getStatus();
    }

    public boolean isReady() {
        return isReady(resource().require());
    }

    public static boolean isReady(ValkeyCluster cluster) {
        return cluster.getStatus().observedGeneration() == cluster.getMetadata().getGeneration()
                && cluster.getStatus()
                        .condition(ConditionType.READY)
                        .orElseThrow()
                        .getStatus()
                        .equals("True");
    }

    public void awaitReady() {
        await(ConditionType.READY, "to be ready", condition -> true);
    }

    /** Returns the condition's message. */
    public String awaitStalled(String reason) {
        return await(ConditionType.STALLED, "to stall with " + reason, c -> reason.equals(c.getReason()))
                .getMessage();
    }

    public void awaitProgress(String text) {
        await(
                ConditionType.PROGRESSING,
                "to report '" + text + "'",
                c -> c.getMessage().contains(text));
    }

    /** Waits until the condition is true of the latest generation. */
    private Condition await(ConditionType type, String what, Predicate<Condition> wanted) {
        try {
            ValkeyCluster reached = Waiting.upTo(PATIENCE, what)
                    .until(
                            () -> resource().require(),
                            cluster -> cluster.getStatus()
                                    .condition(type)
                                    .filter(c -> cluster.getMetadata()
                                            .getGeneration()
                                            .equals(c.getObservedGeneration()))
                                    .filter(c -> c.getStatus().equals("True"))
                                    .filter(wanted)
                                    .isPresent());
            return reached.getStatus().condition(type).orElseThrow();
        } catch (ConditionTimeoutException e) {
            throw new AssertionError(
                    "waited in vain for %s/%s %s: %s".formatted(namespace, name, what, Story.describe(status())), e);
        }
    }

    FilterWatchListDeletable<Pod, PodList, PodResource> podSelection() {
        return client().pods().inNamespace(namespace).withLabel("valkey.baton.dev/cluster", name);
    }

    public List<Pod> pods() {
        return podSelection().list().getItems();
    }

    public List<Member> members() {
        return pods().stream().map(pod -> member(pod.getMetadata().getName())).toList();
    }

    public Member member(String pod) {
        return new Member(this, pod);
    }

    public ValkeyClusterStatus.Shard shard(int index) {
        return status().shards().stream()
                .filter(shard -> shard.index() == index)
                .findFirst()
                .orElseThrow();
    }

    public Member primary(int shard) {
        return member(Objects.requireNonNull(shard(shard).primary(), "the shard has no primary"));
    }

    public Member replica(int shard) {
        return member(shard(shard).replicas().getFirst());
    }

    String appSecret() {
        return name + "-valkey-app";
    }

    public String password() {
        return secret(appSecret(), "password");
    }

    public String secret(String secret, String key) {
        String encoded = client().secrets()
                .inNamespace(namespace)
                .withName(secret)
                .require()
                .getData()
                .get(key);
        return new String(Base64.getDecoder().decode(Objects.requireNonNull(encoded, key)), UTF_8);
    }

    /** Creates the Secret, or replaces all that it holds. */
    public void putSecret(String secret, Map<String, String> data) {
        client().resource(new SecretBuilder()
                        .withNewMetadata()
                        .withNamespace(namespace)
                        .withName(secret)
                        .endMetadata()
                        .withStringData(data)
                        .build())
                .createOr(existing -> existing.update());
    }

    public void setPassword(String password) {
        client().secrets()
                .inNamespace(namespace)
                .withName(appSecret())
                .patch(
                        PatchContext.of(PatchType.JSON_MERGE),
                        client().getKubernetesSerialization()
                                .asJson(Map.of("stringData", Map.of("password", password))));
    }

    /** Removes the namespace, without waiting for it to go. */
    @Override
    public void close() {
        client().resources(ValkeyCluster.class).inNamespace(namespace).delete();
        // Nothing is left to hand over to, and slow exits would take time from the next scenario.
        client().pods().inNamespace(namespace).withGracePeriod(1).delete();
        client().namespaces().withName(namespace).delete();
    }
}
