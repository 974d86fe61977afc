package dev.baton.controller.render.pod;

import dev.baton.api.Scheduling;
import dev.baton.controller.kube.Labels;
import dev.baton.controller.model.ClusterId;
import dev.baton.controller.model.member.MemberId;
import io.fabric8.kubernetes.api.model.LabelSelector;
import io.fabric8.kubernetes.api.model.LabelSelectorRequirement;
import io.fabric8.kubernetes.api.model.PodAffinityTerm;
import io.fabric8.kubernetes.api.model.PodAffinityTermBuilder;
import io.fabric8.kubernetes.api.model.PodSpecBuilder;
import io.fabric8.kubernetes.api.model.TopologySpreadConstraintBuilder;
import io.fabric8.kubernetes.api.model.WeightedPodAffinityTerm;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** Where a member's pod may run: the user's rules, and those that keep a cluster's pods apart. */
record Placement(ClusterId cluster, MemberId member, Scheduling scheduling) {
    private static final String NODE = "kubernetes.io/hostname";
    // More shards spread well enough by chance, and their weights together would outweigh keeping a shard apart.
    private static final List<String> FIRST_SHARDS = List.of("0", "1", "2", "3");

    void applyTo(PodSpecBuilder pod) {
        pod.withNodeSelector(scheduling.nodeSelector())
                .withTolerations(scheduling.tolerations())
                .withAffinity(scheduling.affinity())
                .withTopologySpreadConstraints(scheduling.topologySpreadConstraints())
                .withPriorityClassName(scheduling.priorityClassName());
        Scheduling.Spread nodes = scheduling.node().spread();
        keepShardApart(pod, NODE, nodes.shard().mode(), 100);
        spread(pod, NODE, nodes);

        Scheduling.Pinning pinning = scheduling.zone().pinning();
        if (pinning != null && !pinning.zones().isEmpty()) {
            List<String> pinned = pinning.zones();
            pod.addToNodeSelector(Labels.ZONE, pinned.get((member.shard() + member.index()) % pinned.size()));
            return;
        }
        Scheduling.Spread zones = scheduling.zone().spread();
        // A shard may have more members than there are zones, so the firm rule balances and does not forbid.
        if (zones.shard().mode() == Scheduling.Mode.REQUIRED) {
            balance(pod, Labels.ZONE, Scheduling.Mode.REQUIRED, Labels.selecting(cluster, member.shard()));
        } else {
            keepShardApart(pod, Labels.ZONE, zones.shard().mode(), 50);
        }
        spread(pod, Labels.ZONE, zones);
    }

    private void keepShardApart(PodSpecBuilder pod, String topology, Scheduling.Mode mode, int weight) {
        if (mode == Scheduling.Mode.DISABLED) {
            return;
        }
        PodAffinityTerm ownShard = term(topology, selector(Labels.selecting(cluster, member.shard())));
        var apart = pod.editOrNewAffinity().editOrNewPodAntiAffinity();
        if (mode == Scheduling.Mode.REQUIRED) {
            apart.addToRequiredDuringSchedulingIgnoredDuringExecution(ownShard);
        } else {
            apart.addToPreferredDuringSchedulingIgnoredDuringExecution(new WeightedPodAffinityTerm(ownShard, weight));
        }
        // Primaries can be spread only over the places that have a pod. Those of one index begin in the same role.
        if (FIRST_SHARDS.contains(String.valueOf(member.shard()))) {
            var firstShards = List.of(new LabelSelectorRequirement(Labels.SHARD, "In", FIRST_SHARDS));
            for (Map<String, String> among : List.of(Labels.selecting(cluster), sameIndex())) {
                PodAffinityTerm others = term(topology, new LabelSelector(firstShards, new TreeMap<>(among)));
                apart.addToPreferredDuringSchedulingIgnoredDuringExecution(
                        new WeightedPodAffinityTerm(others, weight / 10));
            }
        }
        apart.endPodAntiAffinity().endAffinity();
    }

    private void spread(PodSpecBuilder pod, String topology, Scheduling.Spread spread) {
        if (member.index() == 0) {
            balance(pod, topology, spread.primaries().mode(), sameIndex());
        }
        balance(pod, topology, spread.pods().mode(), Labels.selecting(cluster));
    }

    private static void balance(PodSpecBuilder pod, String topology, Scheduling.Mode mode, Map<String, String> among) {
        if (mode != Scheduling.Mode.DISABLED) {
            pod.addToTopologySpreadConstraints(new TopologySpreadConstraintBuilder()
                    .withTopologyKey(topology)
                    .withMaxSkew(1)
                    .withWhenUnsatisfiable(mode == Scheduling.Mode.REQUIRED ? "DoNotSchedule" : "ScheduleAnyway")
                    // A node that the pods cannot use would count as empty for ever, and block the others.
                    .withNodeTaintsPolicy("Honor")
                    .withLabelSelector(selector(among))
                    .build());
        }
    }

    private Map<String, String> sameIndex() {
        return Map.of(Labels.CLUSTER, cluster.name(), Labels.INDEX, String.valueOf(member.index()));
    }

    private static PodAffinityTerm term(String topology, LabelSelector pods) {
        return new PodAffinityTermBuilder()
                .withTopologyKey(topology)
                .withLabelSelector(pods)
                .build();
    }

    private static LabelSelector selector(Map<String, String> labels) {
        return new LabelSelector(List.of(), new TreeMap<>(labels));
    }
}
