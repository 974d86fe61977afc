package dev.baton.controller.cli;

import static java.util.function.Predicate.not;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.dataformat.yaml.YAMLMapper;
import dev.baton.api.Exporter;
import dev.baton.api.ValkeyCluster;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.dsl.base.PatchContext;
import io.fabric8.kubernetes.client.dsl.base.PatchType;
import io.fabric8.kubernetes.client.utils.KubernetesSerialization;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** A person's manifest, and what the API server would make of it. */
final class Manifest {
    private Manifest() {}

    static ObjectNode read(Path file, Optional<String> chosenNamespace, String defaultNamespace) {
        List<JsonNode> documents;
        try (var values = new YAMLMapper().readerFor(JsonNode.class).<JsonNode>readValues(file.toFile())) {
            documents = values.readAll();
        } catch (IOException e) {
            throw new UsageException("cannot read " + file + ": " + e.getMessage());
        }
        List<JsonNode> clusters = documents.stream()
                .filter(document ->
                        document != null && document.path("kind").asText().equals("ValkeyCluster"))
                .toList();
        if (clusters.size() != 1
                || clusters.getFirst().at("/metadata/name").asText().isEmpty()) {
            throw new UsageException(
                    file + " must hold exactly one ValkeyCluster, with a name; it holds " + clusters.size());
        }
        ObjectNode manifest = (ObjectNode) clusters.getFirst();
        String namespace = manifest.at("/metadata/namespace").asText(defaultNamespace);
        if (chosenNamespace.filter(not(namespace::equals)).isPresent()) {
            throw new UsageException(
                    file + " is for namespace " + namespace + ", and -n says " + chosenNamespace.get());
        }
        manifest.withObject("/metadata").put("namespace", namespace);
        return manifest;
    }

    // As kubectl apply would: it removes only the fields that an earlier manifest had.
    private static void keepWhatCommandsSet(ObjectNode manifest, ValkeyCluster live) {
        String applied = live.getMetadata()
                .getAnnotations()
                .getOrDefault("kubectl.kubernetes.io/last-applied-configuration", "");
        if (live.specError().isPresent()) {
            return;
        }
        if (!applied.contains("\"restartedAt\":") && live.getSpec().restartedAt() != null) {
            manifest.withObject("/spec")
                    .putIfAbsent("restartedAt", manifest.textNode(live.getSpec().restartedAt()));
        }
        // A default is stored with the resource, so a later default does not replace it.
        JsonNode before = applied.isEmpty()
                ? manifest.missingNode()
                : new KubernetesSerialization().unmarshal(applied, JsonNode.class);
        if (before.at("/spec/image").isMissingNode()) {
            manifest.withObject("/spec")
                    .putIfAbsent("image", manifest.textNode(live.getSpec().image()));
        }
        Exporter exporter = live.getSpec().exporter();
        if (exporter != null
                && manifest.at("/spec/exporter") instanceof ObjectNode asked
                && before.at("/spec/exporter/image").isMissingNode()) {
            asked.putIfAbsent("image", manifest.textNode(exporter.image()));
        }
        if (!applied.contains("\"paused\":") && live.getSpec().rollout().paused()) {
            manifest.withObject("/spec/rollout").putIfAbsent("paused", manifest.booleanNode(true));
        }
    }

    /** The resource with its defaults, if the schema admits the manifest in place of the live spec. */
    static ValkeyCluster dryRun(KubernetesClient client, ObjectNode manifest, Optional<ValkeyCluster> live) {
        String path = "/apis/" + HasMetadata.getApiVersion(ValkeyCluster.class) + "/namespaces/"
                + manifest.at("/metadata/namespace").asText() + "/valkeyclusters";
        String options = "?dryRun=All&fieldValidation=Strict";
        if (live.isEmpty()) {
            String created = client.raw(path + options, "POST", manifest);
            if (created == null) {
                throw new UsageException(
                        "Kubernetes has no ValkeyCluster kind, or no such namespace. Is Baton installed there?");
            }
            return client.getKubernetesSerialization().unmarshal(created, ValkeyCluster.class);
        }
        keepWhatCommandsSet(manifest, live.get());
        // A patch, because during a roll the resource's version changes faster than a replacement could follow.
        String patch = client.getKubernetesSerialization()
                .asJson(List.of(Map.of("op", "add", "path", "/spec", "value", manifest.path("spec"))));
        return client.resource(live.get())
                .patch(
                        new PatchContext.Builder()
                                .withPatchType(PatchType.JSON)
                                .withDryRun(List.of("All"))
                                .withFieldValidation("Strict")
                                .build(),
                        patch);
    }
}
