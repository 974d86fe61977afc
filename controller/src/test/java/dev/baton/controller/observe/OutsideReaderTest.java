package dev.baton.controller.observe;

import static dev.baton.controller.fixture.Specs.CLUSTER;
import static org.assertj.core.api.Assertions.assertThat;

import dev.baton.controller.fixture.Specs;
import dev.baton.controller.kube.LiveObjects;
import dev.baton.controller.kube.Metadata;
import dev.baton.controller.model.member.Annotation;
import dev.baton.controller.model.network.Outside;
import dev.baton.controller.render.Services;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.PodBuilder;
import io.fabric8.kubernetes.api.model.Service;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class OutsideReaderTest {

    private final Service service = Services.member(CLUSTER, CLUSTER.member(0, 1));
    private final Pod pod = new PodBuilder()
            .withMetadata(service.getMetadata())
            .withNewSpec()
            .withNodeName("b")
            .endSpec()
            .build();

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            192.0.2.1      |                             | Balancer[host=192.0.2.1]
            lb.example.com |                             | Balancer[host=lb.example.com]
            2001:db8::1    | hostname: '{member}.X.org'  | Balancer[host=c-valkey-0-1.x.org]
            2001:db8::1    |                             | set networking.external.hostname
            a port 1       |                             | cannot announce
                           | hostname: '{member}.x.org'  | its load balancer is pending
            """)
    void aBalancersAddress(String ingress, String fields, String expected) {
        Service given = service.edit()
                .withNewStatus()
                .withNewLoadBalancer()
                .addNewIngress()
                .withHostname(ingress)
                .endIngress()
                .endLoadBalancer()
                .endStatus()
                .build();

        assertThat(read(given, fields == null ? "" : fields, Map.of()))
                .asString()
                .contains(expected);
    }

    @Test
    void nodePortsStayAtOneNodeForAsLongAsItDoes() {
        service.getSpec().getPorts().forEach(port -> port.setNodePort(24_000 + port.getPort()));
        Map<String, String> nodes = Map.of("a", "192.0.2.1", "b", "192.0.2.2");
        Map<Integer, Integer> ports = Map.of(6379, 30_379, 6380, 30_380);
        assertThat(read(service, "type: NodePort", nodes)).isEqualTo(new Outside.NodePorts("192.0.2.2", ports));

        Metadata.write(service, Annotation.NODE_ADDRESS.to("192.0.2.1"));

        assertThat(read(service, "type: NodePort", nodes)).isEqualTo(new Outside.NodePorts("192.0.2.1", ports));
        assertThat(read(service, "type: NodePort", Map.of("c", "192.0.2.3")))
                .isEqualTo(new Outside.NodePorts("192.0.2.3", ports));
        assertThat(read(service, "type: NodePort", Map.of())).asString().contains("does not watch nodes");
    }

    private Outside read(Service live, String fields, Map<String, String> nodes) {
        var objects = new LiveObjects(
                List.of(pod), List.of(live), List.of(), List.of(), List.of(), List.of(), List.of(), List.of());
        return new OutsideReader(
                        CLUSTER,
                        Specs.of("networking: {external: {" + fields + "}}")
                                .networkingOrDefault()
                                .external(),
                        objects,
                        nodes)
                .read(true)
                .get("c-valkey-0-1");
    }
}
