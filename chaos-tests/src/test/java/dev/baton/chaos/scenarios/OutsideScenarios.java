package dev.baton.chaos.scenarios;

import static dev.baton.chaos.harness.WorkloadPod.Clients.WITH_DEFAULT_CLIENTS;
import static dev.baton.chaos.scenarios.RollChecks.assertEveryPodReplaced;
import static dev.baton.chaos.scenarios.RollChecks.assertNoPodTouched;
import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;

import dev.baton.chaos.harness.Member;
import dev.baton.chaos.harness.TestCluster;
import dev.baton.chaos.harness.Waiting;
import io.fabric8.kubernetes.api.model.Service;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Clients outside Kubernetes. The scenario plays the cloud, and kube-proxy does the rest. */
class OutsideScenarios {

    private static final Shell SHELL = new Shell(Path.of("."));

    @RegisterExtension
    static final Stage stage = new Stage();

    @Test
    void loadBalancersComeAndGoUnderWritesAndOutlastARoll() {
        stage.needsSandbox();
        TestCluster cluster = stage.fresh("{shards: 2, replicas: 1}");
        Run inside = stage.underWrites(cluster);

        cluster.edit("{networking: {external: {annotations: {example.com/name: 'of {member}'}}}}");
        cluster.awaitProgress("its load balancer is pending");
        Waiting.upTo(Duration.ofMinutes(1), "every Service to ask")
                .until(() -> services(cluster, "LoadBalancer").size() == 5);
        List<Service> balanced = services(cluster, "LoadBalancer");
        for (int i = 0; i < balanced.size(); i++) {
            String name = balanced.get(i).getMetadata().getName();
            assertThat(balanced.get(i).getMetadata().getAnnotations()).containsEntry("example.com/name", "of " + name);
            SHELL.run(
                    "kubectl",
                    "patch",
                    "service",
                    name,
                    "-n",
                    cluster.namespace(),
                    "--subresource=status",
                    "--type=merge",
                    "-p",
                    "{\"status\": {\"loadBalancer\": {\"ingress\": [{\"ip\": \"192.0.2.%d\"}]}}}".formatted(i + 1));
        }
        cluster.awaitReady();
        assertNoPodTouched(inside.story());

        rollUnderOutsiders(cluster, "192.0.2.1", 6379);

        cluster.edit("{networking: null}");
        cluster.awaitReady();
        assertThat(services(cluster, "LoadBalancer")).isEmpty();
        assertThat(services(cluster, "ClusterIP"))
                .noneMatch(it -> it.getMetadata().getAnnotations().containsKey("example.com/name"));
        inside.assertNothingLost();
    }

    @Test
    void nodePortsOutlastARoll() {
        stage.needsSandbox();
        TestCluster cluster = stage.fresh("{shards: 2, replicas: 1, networking: {external: {type: NodePort}}}");

        rollUnderOutsiders(
                cluster,
                cluster.primary(0).resource().require().getStatus().getHostIP(),
                services(cluster, "NodePort")
                        .getFirst()
                        .getSpec()
                        .getPorts()
                        .getFirst()
                        .getNodePort());
    }

    private static void rollUnderOutsiders(TestCluster cluster, String host, int port) {
        Map<String, String> before = announced(cluster);
        Run run = stage.underWrites(
                cluster, WITH_DEFAULT_CLIENTS, Map.of("VALKEY_HOST", host, "VALKEY_PORT", String.valueOf(port)));
        String ip = run.workload().ip();
        SHELL.run(Shell.SANDBOX, "outsider", "on", ip);
        stage.afterwards(() -> SHELL.run(Shell.SANDBOX, "outsider", "off", ip));

        cluster.edit("{restartedAt: now}");
        cluster.awaitReady();

        assertEveryPodReplaced(cluster, run.story());
        assertThat(announced(cluster))
                .isEqualTo(before)
                .allSatisfy((member, address) -> assertThat(address).doesNotContain(".svc"));
        run.assertNothingLost();
        run.assertDefaultClientsSawNoError();
    }

    private static Map<String, String> announced(TestCluster cluster) {
        return cluster.members().stream()
                .collect(toMap(
                        Member::pod,
                        it -> it.config("cluster-announce-hostname") + ":"
                                + it.config("cluster-announce-client-port")));
    }

    /** By name, so the seed's comes first. */
    private static List<Service> services(TestCluster cluster, String type) {
        return cluster.client().services().inNamespace(cluster.namespace()).list().getItems().stream()
                .filter(it -> it.getSpec().getType().equals(type))
                .toList();
    }
}
