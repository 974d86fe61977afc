package dev.baton.controller.render.pod;

import static org.assertj.core.api.Assertions.assertThat;

import dev.baton.controller.fixture.Rendered;
import dev.baton.controller.fixture.Specs;
import dev.baton.controller.kube.Labels;
import io.fabric8.kubernetes.api.model.PodAffinityTerm;
import io.fabric8.kubernetes.api.model.PodSpec;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class PlacementTest {
    private static final String NODE = "kubernetes.io/hostname";
    private static final Map<String, String> SHARD = Map.of(Labels.CLUSTER, "c", Labels.SHARD, "1");

    @Test
    void byDefaultAShardPrefersDifferentNodesAndThenZones() {
        PodSpec pod = place("{}", 0);
        var apart = pod.getAffinity().getPodAntiAffinity();

        assertThat(apart.getPreferredDuringSchedulingIgnoredDuringExecution())
                .filteredOn(term -> term.getPodAffinityTerm()
                        .getLabelSelector()
                        .getMatchLabels()
                        .equals(SHARD))
                .map(term -> term.getPodAffinityTerm().getTopologyKey() + " " + term.getWeight())
                .containsExactly(NODE + " 100", Labels.ZONE + " 50");
        assertThat(apart.getRequiredDuringSchedulingIgnoredDuringExecution()).isEmpty();
        assertThat(constraints(pod)).isEmpty();
    }

    @Test
    void theFirstShardsAlsoPreferPlacesWithFewOfTheirPodsButLessThanKeepingAShardApart() {
        var terms =
                place("{}", 0).getAffinity().getPodAntiAffinity().getPreferredDuringSchedulingIgnoredDuringExecution();

        assertThat(terms)
                .filteredOn(term -> !term.getPodAffinityTerm()
                        .getLabelSelector()
                        .getMatchLabels()
                        .containsKey(Labels.SHARD))
                .map(term -> term.getPodAffinityTerm().getTopologyKey() + " " + term.getWeight())
                .containsExactly(NODE + " 10", NODE + " 10", Labels.ZONE + " 5", Labels.ZONE + " 5");
    }

    @Test
    void aRequiredSpreadForbidsSharingANodeAndBalancesZonesBesideTheUsersRules() {
        PodSpec pod = place("""
                {node: {spread: {shard: {mode: Required}}}, zone: {spread: {shard: {mode: Required}}},
                 affinity: {podAntiAffinity: {requiredDuringSchedulingIgnoredDuringExecution: [{topologyKey: rack}]}},
                 topologySpreadConstraints: [{topologyKey: rack, whenUnsatisfiable: ScheduleAnyway}]}""", 0);

        assertThat(pod.getAffinity().getPodAntiAffinity().getRequiredDuringSchedulingIgnoredDuringExecution())
                .map(PodAffinityTerm::getTopologyKey)
                .containsExactly("rack", NODE);
        assertThat(constraints(pod)).containsExactly("rack ScheduleAnyway", Labels.ZONE + " DoNotSchedule");
        assertThat(pod.getTopologySpreadConstraints()
                        .getLast()
                        .getLabelSelector()
                        .getMatchLabels())
                .isEqualTo(SHARD);
    }

    @Test
    void onlyAShardsFirstPodIsSpreadAsAPrimary() {
        String scheduling = "{node: {spread: {primaries: {mode: Required}, pods: {mode: Preferred}}}}";

        assertThat(constraints(place(scheduling, 0)))
                .containsExactly(NODE + " DoNotSchedule", NODE + " ScheduleAnyway");
        assertThat(constraints(place(scheduling, 1))).containsExactly(NODE + " ScheduleAnyway");
    }

    @Test
    void pinningDealsOutZonesInPlaceOfSpreading() {
        String scheduling =
                "{nodeSelector: {disk: ssd}, zone: {pinning: {zones: [a, b]}, spread: {pods: {mode: Required}}}}";

        assertThat(place(scheduling, 0).getNodeSelector()).isEqualTo(Map.of("disk", "ssd", Labels.ZONE, "b"));
        assertThat(place(scheduling, 1).getNodeSelector()).isEqualTo(Map.of("disk", "ssd", Labels.ZONE, "a"));
        assertThat(constraints(place(scheduling, 0))).isEmpty();
    }

    private static List<String> constraints(PodSpec pod) {
        return Stream.ofNullable(pod.getTopologySpreadConstraints())
                .flatMap(List::stream)
                .map(it -> it.getTopologyKey() + " " + it.getWhenUnsatisfiable())
                .toList();
    }

    private static PodSpec place(String scheduling, int index) {
        return Rendered.pod(Specs.of("scheduling: " + scheduling), Specs.CLUSTER.member(1, index), "10.96.0.7", "acl")
                .getSpec();
    }
}
