package dev.baton.api;

import static org.assertj.core.api.Assertions.assertThat;

import io.fabric8.kubernetes.client.utils.KubernetesSerialization;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ValkeyClusterTest {
    private static final KubernetesSerialization JSON = new KubernetesSerialization();

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            {"shards": "three"}                                    | spec.shards
            {"shards": 99999999999}                                | spec.shards
            {"rollout": {"strategy": "Sideways"}}                  | spec.rollout.strategy
            {"imagePullSecrets": [{"name": "a"}, {"name": [1]}]}   | spec.imagePullSecrets[1].name
            {"resources": {"limits": ["1Gi"]}}                     | spec.resources.limits
            {"config": ["maxmemory"]}                              | spec.config
            {"fromALaterVersion": true}                            | spec.fromALaterVersion
            "text"                                                 | spec
            """)
    void anUndecodableSpecNamesItsFieldAndSparesTheRestOfTheResource(String spec, String field) {
        ValkeyCluster cluster = decode(spec);

        assertThat(cluster.specError().orElseThrow()).startsWith(field + " cannot be decoded: ");
        assertThat(cluster.getMetadata().getName()).isEqualTo("c");
        assertThat(cluster.getStatus().observedGeneration()).isEqualTo(4);
    }

    @Test
    void aSpecSurvivesBeingWrittenAndRead() {
        ValkeyCluster cluster = decode("""
                {"shards": 2, "config": {"io-threads": 2, "appendonly": true, "save": ["60 1"]},
                 "persistence": {"size": "1Gi", "reclaimPolicy": "Delete"}}""");

        assertThat(cluster.specError()).isEmpty();
        assertThat(cluster.getSpec().persistence().reclaimPolicy()).isEqualTo(Persistence.ReclaimPolicy.DELETE);
        assertThat(JSON.clone(cluster).getSpec()).isEqualTo(cluster.getSpec());
    }

    private static ValkeyCluster decode(String spec) {
        return JSON.unmarshal("""
                {"apiVersion": "valkey.baton.dev/v1alpha1", "kind": "ValkeyCluster", "spec": %s,
                 "metadata": {"name": "c"}, "status": {"observedGeneration": 4}}""".formatted(spec), ValkeyCluster.class);
    }
}
