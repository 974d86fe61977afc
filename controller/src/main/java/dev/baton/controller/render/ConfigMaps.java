package dev.baton.controller.render;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toMap;

import dev.baton.api.ValkeyClusterSpec;
import dev.baton.controller.model.ClusterId;
import dev.baton.controller.model.Desired;
import dev.baton.controller.model.Revision;
import dev.baton.controller.model.Revisions;
import dev.baton.controller.model.Settings;
import dev.baton.controller.model.Trial;
import io.fabric8.kubernetes.api.model.ConfigMap;
import io.fabric8.kubernetes.api.model.ConfigMapBuilder;
import io.fabric8.kubernetes.client.utils.KubernetesSerialization;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** The ConfigMaps of a cluster, and how to read back those that Baton stores for itself. */
public final class ConfigMaps {
    private static final String REVISION = "revision.json";
    private static final String SETTINGS = "live.json";
    private static final String SPEC = "spec.json";
    private static final KubernetesSerialization JSON = new KubernetesSerialization();
    private static final Map<String, String> SCRIPTS = Stream.of(
                    "common.sh", "files.sh", "start.sh", "ready.sh", "stop.sh")
            .collect(toMap(name -> name, ConfigMaps::script));

    private ConfigMaps() {}

    /** A container that crashes comes back on its own revision's config. Only the live settings in it ever change. */
    static ConfigMap revision(ClusterId cluster, Revision revision, Settings accepted) {
        return new ConfigMapBuilder()
                .withMetadata(Metadata.owned(cluster, cluster.revisionConfigMap(revision.id()))
                        .addToLabels(Labels.REVISION, revision.id())
                        .build())
                .addToData(settings(revision, accepted))
                .addToData(REVISION, JSON.asJson(revision))
                .addToData("valkey.conf", ValkeyConf.of(revision))
                .build();
    }

    /** The entries that hold the live settings which a server has accepted. */
    public static Map<String, String> settings(Revision revision, Settings accepted) {
        return Map.of(SETTINGS, JSON.asJson(accepted), "live.conf", ValkeyConf.live(revision, accepted));
    }

    /** A stored revision never changes, but the defaults that its pods start with are this operator's. */
    static ConfigMap withPresentDefaults(ConfigMap stored) {
        return readRevision(stored)
                .map(revision -> stored.edit()
                        .addToData("live.conf", ValkeyConf.live(revision, readSettings(stored)))
                        .build())
                .orElse(stored);
    }

    public static Revisions readRevisions(List<ConfigMap> maps, Revision target) {
        Map<String, Revision> stored = new HashMap<>();
        Map<String, Long> proofs = new HashMap<>();
        Map<String, Settings> settings = new HashMap<>();
        for (ConfigMap map : maps) {
            readRevision(map).ifPresent(revision -> {
                String id = revision.id();
                stored.put(id, revision);
                settings.put(id, readSettings(map));
                Note.PROOF.on(map, Long::parseLong).ifPresent(proof -> proofs.put(id, proof));
            });
        }
        Optional<Trial> trial = maps.stream()
                .filter(map -> target.id().equals(map.getMetadata().getLabels().get(Labels.REVISION)))
                .findFirst()
                .flatMap(map -> Note.TRIAL.on(map, Note::readTrial));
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

    /** The last valid spec. While the resource's own is invalid, Baton keeps the cluster healthy by this one. */
    static ConfigMap acceptedSpec(ClusterId cluster, ValkeyClusterSpec spec) {
        return new ConfigMapBuilder()
                .withMetadata(Metadata.owned(cluster, cluster.specConfigMap()).build())
                .addToData(SPEC, JSON.asJson(spec))
                .build();
    }

    public static Optional<ValkeyClusterSpec> readAcceptedSpec(ConfigMap stored) {
        return Optional.ofNullable(stored.getData().get(SPEC))
                .map(json -> JSON.unmarshal(json, ValkeyClusterSpec.class));
    }

    /** Outside any revision, so a new operator improves the scripts of running pods and restarts none. */
    static ConfigMap scripts(ClusterId cluster, Desired desired) {
        return new ConfigMapBuilder()
                .withMetadata(
                        Metadata.owned(cluster, cluster.scriptsConfigMap()).build())
                .addToData(SCRIPTS)
                .addToData("drain-seconds", desired.rollout().drainSeconds() + "\n")
                .addToData("has-replicas", (desired.replicas() > 0) + "\n")
                .addToData("has-volume", desired.persistence().isPresent() + "\n")
                .addToData("volume-tag", cluster.volumeTag() + "\n")
                .build();
    }

    private static String script(String name) {
        try (InputStream script = requireNonNull(ConfigMaps.class.getResourceAsStream(name), name)) {
            return new String(script.readAllBytes(), UTF_8);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
