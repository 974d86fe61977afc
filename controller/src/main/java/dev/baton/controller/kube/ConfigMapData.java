package dev.baton.controller.kube;

import dev.baton.api.ValkeyClusterSpec;
import dev.baton.controller.model.desired.Revision;
import dev.baton.controller.model.desired.Revisions;
import dev.baton.controller.model.desired.Settings;
import dev.baton.controller.model.desired.Trial;
import dev.baton.controller.model.member.Annotation;
import io.fabric8.kubernetes.api.model.ConfigMap;
import io.fabric8.kubernetes.client.utils.KubernetesSerialization;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** The keys under which Baton stores revisions and the accepted spec, and how to read those back. */
public final class ConfigMapData {
    public static final String REVISION = "revision.json";
    public static final String SETTINGS = "live.json";
    public static final String SPEC = "spec.json";
    private static final KubernetesSerialization JSON = new KubernetesSerialization();

    private ConfigMapData() {}

    public static Revisions readRevisions(List<ConfigMap> maps, Revision target) {
        Map<String, Revision> stored = new HashMap<>();
        Map<String, Long> proofs = new HashMap<>();
        Map<String, Settings> settings = new HashMap<>();
        for (ConfigMap map : maps) {
            readRevision(map).ifPresent(revision -> {
                String id = revision.id();
                stored.put(id, revision);
                settings.put(id, readSettings(map));
                Metadata.read(Annotation.PROOF, map).ifPresent(proof -> proofs.put(id, proof));
            });
        }
        Optional<Trial> trial = maps.stream()
                .filter(map -> target.id().equals(map.getMetadata().getLabels().get(Labels.REVISION)))
                .findFirst()
                .flatMap(map -> Metadata.read(Annotation.TRIAL, map));
        return new Revisions(target.id(), stored, proofs, settings, trial);
    }

    public static Settings readSettings(ConfigMap stored) {
        return Optional.ofNullable(stored.getData().get(SETTINGS))
                .map(json -> JSON.unmarshal(json, Settings.class))
                .orElse(Settings.NONE);
    }

    public static Optional<Revision> readRevision(ConfigMap stored) {
        return Optional.ofNullable(stored.getData().get(REVISION)).map(json -> JSON.unmarshal(json, Revision.class));
    }

    public static Optional<ValkeyClusterSpec> readAcceptedSpec(ConfigMap stored) {
        return Optional.ofNullable(stored.getData().get(SPEC))
                .map(json -> JSON.unmarshal(json, ValkeyClusterSpec.class));
    }
}
