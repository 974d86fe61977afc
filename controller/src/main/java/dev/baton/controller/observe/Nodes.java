package dev.baton.controller.observe;

import dev.baton.controller.kube.Labels;
import dev.baton.controller.model.member.Location;
import io.fabric8.kubernetes.api.model.Node;
import io.fabric8.kubernetes.api.model.Taint;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;

/** Reads where a node is, and whether it is being emptied. */
public final class Nodes {
    private static final Set<String> LEAVING_TAINTS =
            Set.of("ToBeDeletedByClusterAutoscaler", "karpenter.sh/disrupted", "karpenter.sh/disruption");

    private Nodes() {}

    public static Location location(Node node) {
        List<String> taints =
                node.getSpec().getTaints().stream().map(Taint::getKey).toList();
        boolean cordoned = Boolean.TRUE.equals(node.getSpec().getUnschedulable());
        boolean leaving = cordoned || taints.stream().anyMatch(LEAVING_TAINTS::contains);
        String zone = node.getMetadata().getLabels().getOrDefault(Labels.ZONE, "");
        return new Location(
                node.getMetadata().getName(), zone, leaving, taints.contains("node.kubernetes.io/unreachable"));
    }

    /** By name, the address that outsiders are likeliest to reach, of each node that is there to stay. */
    public static Map<String, String> addresses(Stream<Node> nodes) {
        Map<String, String> addresses = new TreeMap<>();
        nodes.filter(node -> !location(node).leaving() && !location(node).lost())
                .forEach(node -> Stream.of("ExternalIP", "InternalIP")
                        .flatMap(type -> node.getStatus().getAddresses().stream()
                                .filter(it -> it.getType().equals(type)))
                        .findFirst()
                        .ifPresent(it -> addresses.put(node.getMetadata().getName(), it.getAddress())));
        return addresses;
    }
}
