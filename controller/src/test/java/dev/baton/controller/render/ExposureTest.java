package dev.baton.controller.render;

import static dev.baton.controller.fixture.Specs.CLUSTER;
import static org.assertj.core.api.Assertions.assertThat;

import dev.baton.controller.fixture.Specs;
import dev.baton.controller.kube.Wiring;
import dev.baton.controller.model.network.Listeners;
import dev.baton.controller.model.network.Wire;
import io.fabric8.kubernetes.api.model.Service;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.Test;

class ExposureTest {

    private static final Listeners OUTSIDE = Listeners.PLAIN.with(Listeners.Naming.OUTSIDE);

    private final Service member = Services.member(CLUSTER, CLUSTER.member(0, 1));

    @Test
    void aServiceOfTheLastReleaseGainsTheTlsPort() {
        member.getSpec().getPorts().removeLast();

        assertThat(corrected(member, "", Listeners.TLS_ONLY).getSpec().getPorts())
                .extracting(port -> port.getPort() + ">" + port.getTargetPort().getIntVal())
                .containsExactly("6379>6379", "6380>6379");
    }

    @Test
    void whatOthersHaveAddedStays() {
        Service seed = Services.seed(CLUSTER)
                .edit()
                .editMetadata()
                .addToAnnotations("theirs", "x")
                .endMetadata()
                .editSpec()
                .withType("NodePort")
                .endSpec()
                .build();
        assertThat(corrected(seed, "", Listeners.PLAIN)).isEqualTo(seed);

        Service first = corrected(seed, "external: {annotations: {a: '{member}', b: b}}", OUTSIDE);
        Service second = corrected(first, "external: {annotations: {a: '{member}'}}", OUTSIDE);

        assertThat(second.getMetadata().getAnnotations())
                .containsEntry("theirs", "x")
                .containsEntry("a", "c-valkey")
                .doesNotContainKey("b");
        assertThat(corrected(second, "", Listeners.PLAIN).getMetadata().getAnnotations())
                .containsOnlyKeys("theirs");
    }

    @Test
    void aBalancerStaysUntilNoServerAnnouncesIt() {
        Service exposed = corrected(member, "external: {}", OUTSIDE);
        assertThat(corrected(member, "external: {}", Listeners.PLAIN))
                .as("before servers have the ACL that goes with it")
                .isEqualTo(member);

        assertThat(corrected(exposed, "", Listeners.PLAIN.with(Listeners.Naming.EXPOSED))
                        .getSpec()
                        .getType())
                .isEqualTo("LoadBalancer");
        assertThat(corrected(exposed, "", Listeners.PLAIN.with(Listeners.Naming.NAMES))
                        .getSpec()
                        .getType())
                .isEqualTo("ClusterIP");
    }

    private static Service corrected(Service live, String networking, Listeners listeners) {
        var wiring = new Wiring(
                new Wire(listeners, Optional.empty()), Optional.empty(), Optional.empty(), Map.of(), "baton-system");
        var exposure = new Exposure(
                CLUSTER,
                Optional.ofNullable(Specs.of("networking: {" + networking + "}")
                        .networkingOrDefault()
                        .external()),
                wiring,
                true);
        Service corrected = exposure.corrected(live).orElse(live);
        assertThat(exposure.corrected(corrected)).as("a second correction").isEmpty();
        return corrected;
    }
}
