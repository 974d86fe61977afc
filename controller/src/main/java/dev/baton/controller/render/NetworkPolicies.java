package dev.baton.controller.render;

import dev.baton.api.Networking;
import dev.baton.controller.kube.Labels;
import dev.baton.controller.kube.Metadata;
import dev.baton.controller.model.ClusterId;
import dev.baton.controller.model.Ports;
import io.fabric8.kubernetes.api.model.IntOrString;
import io.fabric8.kubernetes.api.model.LabelSelector;
import io.fabric8.kubernetes.api.model.networking.v1.NetworkPolicy;
import io.fabric8.kubernetes.api.model.networking.v1.NetworkPolicyBuilder;
import io.fabric8.kubernetes.api.model.networking.v1.NetworkPolicyIngressRule;
import io.fabric8.kubernetes.api.model.networking.v1.NetworkPolicyPeer;
import io.fabric8.kubernetes.api.model.networking.v1.NetworkPolicyPort;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;

/** What {@code networking.allowFrom} makes. */
final class NetworkPolicies {

    private NetworkPolicies() {}

    static Optional<NetworkPolicy> of(ClusterId cluster, Networking networking, String operatorNamespace) {
        List<NetworkPolicyPeer> clients = networking.allowFrom();
        if (clients == null || clients.isEmpty()) {
            return Optional.empty();
        }
        NetworkPolicyPeer members = new NetworkPolicyPeer(null, null, having(Labels.selecting(cluster)));
        NetworkPolicyPeer backups = new NetworkPolicyPeer(null, null, having(Map.of(Labels.BACKUP_OF, cluster.name())));
        NetworkPolicyPeer operator = new NetworkPolicyPeer(
                null,
                having(Map.of("kubernetes.io/metadata.name", operatorNamespace)),
                having(Map.of("app.kubernetes.io/name", "baton")));
        return Optional.of(new NetworkPolicyBuilder()
                .withMetadata(Metadata.owned(cluster, cluster.policy()).build())
                .withNewSpec()
                .withPodSelector(having(Labels.selecting(cluster)))
                .withPolicyTypes("Ingress")
                .withIngress(
                        admit(clients, Ports.CLIENTS, Ports.TLS),
                        admit(List.of(members), Ports.CLIENTS, Ports.TLS, cluster.busPort()),
                        admit(List.of(operator, backups), Ports.CLIENTS, Ports.TLS),
                        // With no peers, a rule admits anyone. Baton cannot know where Prometheus runs.
                        admit(List.of(), Ports.METRICS))
                .endSpec()
                .build());
    }

    private static NetworkPolicyIngressRule admit(List<NetworkPolicyPeer> peers, int... ports) {
        return new NetworkPolicyIngressRule(
                peers,
                IntStream.of(ports)
                        .mapToObj(port -> new NetworkPolicyPort(null, new IntOrString(port), "TCP"))
                        .toList());
    }

    private static LabelSelector having(Map<String, String> labels) {
        return new LabelSelector(List.of(), labels);
    }
}
