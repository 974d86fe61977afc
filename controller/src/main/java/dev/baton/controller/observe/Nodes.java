package dev.baton.controller.observe;

import dev.baton.controller.kube.Labels;
import dev.baton.controller.model.member.Location;
import io.fabric8.kubernetes.api.model.Node;
import java.util.Set;

/** Reads where a node is, and whether it is being emptied. */
public final class Nodes {
    private static final Set<String> LEAVING_TAINTS =
            Set.of("ToBeDeletedByClusterAutoscaler", "karpenter.sh/disrupted", "karpenter.sh/disruption");

    private Nodes() {}

    public static Location location(Node node) {
        return new Location(
                node.getMetadata().getName(),
                node.getMetadata().getLabels().getOrDefault(Labels.ZONE, ""),
                isLeaving(node),
                node.getSpec().getTaints().stream()
                        .anyMatch(it -> it.getKey().equals("node.kubernetes.io/unreachable")));
    }

    private static boolean isLeaving(Node node) {
        return Boolean.TRUE.equals(node.getSpec().getUnschedulable())
                || node.getSpec().getTaints().stream().anyMatch(taint -> LEAVING_TAINTS.contains(taint.getKey()));
    }
}
