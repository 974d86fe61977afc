package dev.baton.controller.render;

import static org.assertj.core.api.Assertions.assertThat;

import dev.baton.api.ValkeyClusterSpec;
import dev.baton.controller.fixture.Specs;
import dev.baton.controller.fixture.Texts;
import dev.baton.controller.kube.ConfigMapData;
import dev.baton.controller.model.desired.Revision;
import dev.baton.controller.model.desired.Settings;
import dev.baton.controller.model.network.Listeners;
import io.fabric8.kubernetes.api.model.ConfigMap;
import io.fabric8.kubernetes.client.utils.KubernetesSerialization;
import java.util.Map;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.Combinators;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import org.junit.jupiter.api.Test;

class ConfigMapsTest {
    private static final KubernetesSerialization JSON = new KubernetesSerialization();
    private static final String POD_FIELDS = """
            networking: {tls: {certificates: {server: {secretName: tls}}}}
            exporter: {enabled: true, args: [], resources: {limits: {cpu: 0.5}}}
            containers: [{name: server, env: [{name: A, value: b}]}, {name: proxy, image: proxy, args: []}]
            initContainers: [{name: modules, image: modules}]
            volumes: [{name: modules, emptyDir: {sizeLimit: 1Gi}}]
            podMetadata: {annotations: {a: b}}
            podSecurityContext: {runAsUser: 1000}
            scheduling:
              nodeSelector: {}
              tolerations: [{operator: Exists}]
              node: {spread: {shard: {mode: Required}}}
              zone: {pinning: {zones: [a, b]}}
            """;

    // An id that changed on the way would restart every pod, for ever.
    @Property(seed = "1")
    void aStoredRevisionKeepsItsId(@ForAll("revisions") Revision revision) {
        ConfigMap stored = JSON.clone(ConfigMaps.revision(Specs.CLUSTER, revision, Settings.NONE));

        Revision read = ConfigMapData.readRevision(stored).orElseThrow();

        assertThat(read).isEqualTo(revision);
        assertThat(stored.getMetadata().getName()).isEqualTo(Specs.CLUSTER.revisionConfigMap(read.id()));
    }

    @Test
    void theAcceptedSpecStillAsksForTheSame() {
        ValkeyClusterSpec spec = Specs.of("""
                imagePullSecrets: [{name: registry}]
                resources: {requests: {cpu: 0.5, memory: 1e9}, limits: {cpu: 2, memory: 1Gi}}
                config: {io-threads: 2, appendonly: true, save: [60 1, ""], maxmemory: 10000000000, x.ratio: 0.25}
                persistence: {size: 1Gi, reclaimPolicy: Delete}
                restartedAt: now
                """ + POD_FIELDS);

        assertThat(ConfigMapData.readAcceptedSpec(ConfigMaps.acceptedSpec(Specs.CLUSTER, spec, Listeners.PLAIN))
                        .map(Specs::desired))
                .contains(Specs.desired(spec));
    }

    @Provide
    Arbitrary<Revision> revisions() {
        Arbitrary<String> text = Arbitraries.oneOf(Texts.printable(), Arbitraries.just(""));
        Arbitrary<String> name =
                Arbitraries.strings().withCharRange('a', 'z').ofMinLength(1).ofMaxLength(6);
        Arbitrary<Map<String, String>> amounts =
                Arbitraries.maps(name, Arbitraries.of("1", "500m", "1Gi")).ofMaxSize(2);
        return Combinators.combine(
                        text,
                        name.list().ofMaxSize(2),
                        amounts,
                        amounts,
                        Arbitraries.maps(name, text.list().ofMinSize(1).ofMaxSize(3))
                                .ofMaxSize(4),
                        Arbitraries.of(true, false),
                        Arbitraries.of(
                                Specs.desired(Specs.of("")).revision(),
                                Specs.desired(Specs.of(POD_FIELDS)).revision()),
                        text)
                .as((image, secrets, requests, limits, config, persistent, rest, restartedAt) -> new Revision(
                        image,
                        secrets,
                        requests,
                        limits,
                        config,
                        persistent,
                        rest.scheduling(),
                        rest.pod(),
                        restartedAt));
    }
}
