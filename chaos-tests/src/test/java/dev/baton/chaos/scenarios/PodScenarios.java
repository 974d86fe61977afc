package dev.baton.chaos.scenarios;

import static dev.baton.chaos.scenarios.RollChecks.assertRolledSafely;
import static java.util.function.Predicate.not;
import static org.assertj.core.api.Assertions.assertThat;

import dev.baton.chaos.harness.Member;
import dev.baton.chaos.harness.TestCluster;
import dev.baton.chaos.harness.Waiting;
import io.fabric8.kubernetes.api.model.Container;
import io.fabric8.kubernetes.api.model.LocalObjectReference;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.PodSecurityContext;
import io.fabric8.kubernetes.api.model.PodSpec;
import io.fabric8.kubernetes.api.model.ServiceAccountBuilder;
import io.fabric8.kubernetes.api.model.Toleration;
import io.fabric8.kubernetes.api.model.policy.v1.PodDisruptionBudget;
import io.fabric8.kubernetes.client.dsl.base.PatchContext;
import io.fabric8.kubernetes.client.dsl.base.PatchType;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** The fields of the spec that shape a pod. */
class PodScenarios {
    @RegisterExtension
    static final Stage stage = new Stage();

    @Test
    void everyPodFieldTakesEffect() {
        stage.needsSandbox();
        TestCluster cluster = stage.fresh(
                "{shards: 1, replicas: 1, podMetadata: {labels: {team: a, old: x}}, workloadType: StatefulSet}");
        assertThat(cluster.primary(0).node()).isNotEqualTo(cluster.replica(0).node());
        cluster.client()
                .resource(new ServiceAccountBuilder()
                        .withNewMetadata()
                        .withName("valkey")
                        .endMetadata()
                        .build())
                .inNamespace(cluster.namespace())
                .create();
        List<String> uids = cluster.members().stream().map(Member::uid).toList();

        cluster.edit("{podMetadata: {labels: {team: b, old: null}}, podDisruptionBudget: {mode: Disabled}}");
        cluster.awaitReady();
        assertThat(cluster.members()).extracting(Member::uid).isEqualTo(uids);
        assertThat(cluster.pods())
                .allSatisfy(pod -> assertThat(pod.getMetadata().getLabels())
                        .containsEntry("team", "b")
                        .doesNotContainKey("old"));
        assertThat(budgets(cluster)).isEmpty();

        Run run = stage.underWrites(cluster);
        String restricted =
                "image: 'valkey/valkey:9.1.0', securityContext: {allowPrivilegeEscalation: false, capabilities: {drop: [ALL]}}";
        cluster.edit("""
                {podDisruptionBudget: {mode: Cluster}, podMetadata: {annotations: {note: kept}}, imagePullSecrets: [{name: registry}],
                 podSecurityContext: {runAsUser: 4321}, serviceAccountName: valkey, terminationGracePeriodSeconds: 45,
                 volumes: [{name: shared, emptyDir: {}}],
                 initContainers: [{name: prepare, command: [sh, -c, 'echo prepared > /shared/file'], volumeMounts: [{name: shared, mountPath: /shared}], %s}],
                 containers: [{name: server, env: [{name: GREETING, value: hello}], volumeMounts: [{name: shared, mountPath: /shared}]},
                              {name: sidecar, command: [sh, -c, 'trap exit TERM; sleep 3600 & wait'], %s}],
                 scheduling: {nodeSelector: {kubernetes.io/os: linux}, tolerations: [{key: spare, operator: Exists}],
                   priorityClassName: system-cluster-critical,
                   affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{matchExpressions: [{key: absent, operator: DoesNotExist}]}]}}},
                   topologySpreadConstraints: [{topologyKey: kubernetes.io/os, maxSkew: 5, whenUnsatisfiable: ScheduleAnyway}],
                   node: {spread: {shard: {mode: Disabled}, primaries: {mode: Required}, pods: {mode: Preferred}}},
                   zone: {pinning: {zones: [zone-c, zone-b]}}}}""".formatted(restricted, restricted));
        cluster.awaitReady();

        run.assertNothingLost();
        assertRolledSafely(run);
        assertThat(budgets(cluster)).hasSize(1);
        Member first = cluster.member("c-valkey-0-0");
        assertThat(first.shell("echo $(id -u) $GREETING $(cat /shared/file)")).isEqualTo("4321 hello prepared");
        assertThat(cluster.members())
                .extracting(member -> cluster.client()
                        .nodes()
                        .withName(member.node())
                        .require()
                        .getMetadata()
                        .getLabels()
                        .get("topology.kubernetes.io/zone"))
                .containsExactly("zone-c", "zone-b");
        Pod pod = first.resource().require();
        assertThat(pod.getMetadata().getAnnotations()).containsEntry("note", "kept");
        PodSpec spec = pod.getSpec();
        assertThat(spec.getContainers()).extracting(Container::getName).containsExactly("server", "sidecar");
        assertThat(spec.getImagePullSecrets())
                .extracting(LocalObjectReference::getName)
                .containsExactly("registry");
        assertThat(List.of(spec.getServiceAccountName(), spec.getPriorityClassName()))
                .containsExactly("valkey", "system-cluster-critical");
        assertThat(spec.getTerminationGracePeriodSeconds()).isEqualTo(45);
        assertThat(spec.getNodeSelector()).containsKey("kubernetes.io/os");
        assertThat(spec.getTolerations()).extracting(Toleration::getKey).contains("spare");
        assertThat(spec.getAffinity().getNodeAffinity()).isNotNull();
        assertThat(spec.getAffinity().getPodAntiAffinity()).isNull();
        assertThat(spec.getTopologySpreadConstraints())
                .extracting(it -> it.getTopologyKey() + " " + it.getWhenUnsatisfiable())
                .containsExactly(
                        "kubernetes.io/os ScheduleAnyway",
                        "kubernetes.io/hostname DoNotSchedule",
                        "kubernetes.io/hostname ScheduleAnyway");
    }

    @Test
    void noUserIdIsPinnedWhereTheNamespaceAssignsOne() {
        TestCluster cluster = stage.unborn("c");
        cluster.client()
                .namespaces()
                .withName(cluster.namespace())
                .patch(
                        PatchContext.of(PatchType.JSON_MERGE),
                        "{\"metadata\": {\"annotations\": {\"openshift.io/sa.scc.uid-range\": \"1000660000/10000\"}}}");

        cluster.create("{shards: 1, replicas: 0}");

        List<Pod> pods = Waiting.upTo(Duration.ofSeconds(30), "the pod").until(cluster::pods, not(List::isEmpty));
        assertThat(pods.getFirst().getSpec().getSecurityContext())
                .extracting(
                        PodSecurityContext::getRunAsUser,
                        PodSecurityContext::getFsGroup,
                        PodSecurityContext::getRunAsNonRoot)
                .containsExactly(null, null, true);
    }

    private static List<PodDisruptionBudget> budgets(TestCluster cluster) {
        return cluster.client()
                .resources(PodDisruptionBudget.class)
                .inNamespace(cluster.namespace())
                .list()
                .getItems();
    }
}
