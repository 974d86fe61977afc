package dev.baton.chaos.scenarios;

import static org.assertj.core.api.Assertions.assertThat;

import dev.baton.chaos.harness.Member;
import dev.baton.chaos.harness.PodState;
import dev.baton.chaos.harness.TestCluster;
import dev.baton.chaos.harness.Waiting;
import io.fabric8.kubernetes.api.model.ConfigMap;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.Service;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;

/** The end and the return of a cluster, or of one of its servers. */
final class Lifecycle {
    private Lifecycle() {}

    static <T extends HasMetadata> List<T> objects(TestCluster cluster, Class<T> kind) {
        return cluster.client()
                .resources(kind)
                .inNamespace(cluster.namespace())
                .withLabel("valkey.baton.dev/cluster", cluster.name())
                .list()
                .getItems();
    }

    static List<String> podUids(TestCluster cluster) {
        return cluster.pods().stream().map(pod -> pod.getMetadata().getUid()).toList();
    }

    /** Deletes the cluster, and waits until nothing is left but what stays with its volumes. */
    static void delete(TestCluster cluster) {
        cluster.resource().delete();
        Waiting.upTo(Duration.ofMinutes(2), "the cluster's objects to go").untilAsserted(() -> {
            assertThat(cluster.resource().get()).isNull();
            assertThat(Stream.of(Pod.class, Service.class, ConfigMap.class)
                            .flatMap(kind -> objects(cluster, kind).stream())
                            .map(object -> object.getMetadata().getName()))
                    .isEmpty();
        });
    }

    static void recreate(TestCluster cluster, String spec) {
        delete(cluster);
        cluster.create(spec);
        cluster.awaitReady();
    }

    /** Causes the fault, and waits until another process serves under the member's name and the cluster is Ready. */
    static void restartBy(Member member, Runnable fault) {
        PodState before = PodState.of(member.resource().require());
        fault.run();
        Waiting.upTo(Duration.ofMinutes(2), member.pod() + " to serve again")
                .until(() -> member.resource().get(), pod -> pod != null && servesAnew(PodState.of(pod), before));
        member.cluster().outdateStatus();
        member.cluster().awaitReady();
    }

    private static boolean servesAnew(PodState now, PodState before) {
        return now.serving() && (!now.uid().equals(before.uid()) || now.restarts() > before.restarts());
    }
}
