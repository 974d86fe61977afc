package dev.baton.chaos.scenarios;

import static org.assertj.core.api.Assertions.assertThat;

import dev.baton.chaos.harness.Member;
import dev.baton.chaos.harness.Nodes;
import dev.baton.chaos.harness.PodState;
import dev.baton.chaos.harness.TestCluster;
import dev.baton.chaos.harness.Waiting;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.client.dsl.base.PatchContext;
import io.fabric8.kubernetes.client.dsl.base.PatchType;
import java.time.Duration;

/** Ways to hurt a member, shared by the scenarios and the random mix. */
final class Harm {
    private Harm() {}

    static void destroy(Member member) {
        TestCluster cluster = member.cluster();
        cluster.testbed().backend().faults().orElseThrow().destroy(cluster.namespace(), member.pod());
    }

    /** Deletes a replica's pod, and waits until its successor is ready. */
    static void replace(Member member) {
        String uid = member.uid();
        member.resource().delete();
        Waiting.upTo(Duration.ofMinutes(1), member.pod() + " to come back")
                .until(
                        () -> member.resource().get(),
                        pod -> pod != null
                                && !PodState.of(pod).uid().equals(uid)
                                && PodState.of(pod).serving());
    }

    static void deleteVolume(Member member) {
        TestCluster cluster = member.cluster();
        cluster.client()
                .persistentVolumeClaims()
                .inNamespace(cluster.namespace())
                .withName(member.pod())
                .delete();
    }

    static void evict(Member member) {
        Nodes nodes = new Nodes(member.cluster().client());
        Pod pod = member.resource().require();
        Waiting.upTo(Duration.ofMinutes(1), "the budget to allow an eviction").until(() -> nodes.evict(pod));
    }

    /** The kubelet ends a pod that is past its deadline, and leaves it Failed, as it does one that it evicts. */
    static void fail(Member member) {
        member.resource().patch(PatchContext.of(PatchType.JSON_MERGE), "{\"spec\": {\"activeDeadlineSeconds\": 1}}");
    }

    static void delete(TestCluster cluster, Class<? extends HasMetadata> kind, String name) {
        assertThat(cluster.client()
                        .resources(kind)
                        .inNamespace(cluster.namespace())
                        .withName(name)
                        .delete())
                .as(name)
                .isNotEmpty();
    }
}
