package dev.baton.controller.render;

import dev.baton.api.Networking;
import dev.baton.controller.kube.Labels;
import dev.baton.controller.kube.Metadata;
import dev.baton.controller.kube.Wiring;
import dev.baton.controller.model.ClusterId;
import dev.baton.controller.model.Ports;
import dev.baton.controller.model.member.Annotation;
import dev.baton.controller.model.network.Listeners;
import dev.baton.controller.model.network.Outside;
import io.fabric8.kubernetes.api.model.IntOrString;
import io.fabric8.kubernetes.api.model.Service;
import io.fabric8.kubernetes.api.model.ServicePort;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** Gives the seed's Service and each member's its TLS port and its outside address. What others have added stays. */
record Exposure(ClusterId cluster, Optional<Networking.External> external, Wiring wiring, boolean clustered) {

    /** The Service as it should be, if it is one of those and differs. */
    Optional<Service> corrected(Service live) {
        String name = live.getMetadata().getName();
        boolean isSeed = List.of(cluster.service(), cluster.readService(), cluster.primaryService())
                .contains(name);
        if (live.isMarkedForDeletion()
                || (!isSeed && Labels.member(cluster, live).isEmpty())) {
            return Optional.empty();
        }
        Service wanted = live.edit().build();
        Listeners listeners = wiring.wire().listeners();
        // The pod scripts call members at their Services, but nobody calls the seed with Baton's own certificate.
        if (!isSeed || listeners.clients().hasTls()) {
            tlsPort(wanted).setTargetPort(new IntOrString(listeners.tlsPort()));
        }
        // By then every server has an ACL in which each user has a password.
        boolean exposed = listeners.naming().isAtLeast(Listeners.Naming.EXPOSED);
        boolean forOutsiders = isSeed ? !name.equals(cluster.primaryService()) : clustered;
        if (exposed
                && forOutsiders
                && external.isPresent()
                && Metadata.read(Annotation.RETIRED, live).isEmpty()) {
            expose(wanted, external.get());
        } else if (!exposed && Metadata.read(Annotation.EXPOSED, live).isPresent()) {
            removeAnnotations(wanted);
            wanted.getSpec().setType("ClusterIP");
        }
        return Optional.of(wanted).filter(it -> !it.equals(live));
    }

    private static ServicePort tlsPort(Service service) {
        List<ServicePort> ports = service.getSpec().getPorts();
        return ports.stream()
                .filter(port -> port.getPort() == Ports.TLS)
                .findFirst()
                .orElseGet(() -> {
                    ports.add(Services.port(Services.TLS_PORT, Ports.TLS));
                    return ports.getLast();
                });
    }

    private void expose(Service service, Networking.External spec) {
        String name = service.getMetadata().getName();
        Optional<String> node = Metadata.read(Annotation.NODE_ADDRESS, service);
        removeAnnotations(service);
        spec.annotations()
                .forEach((key, value) -> service.getMetadata()
                        .getAnnotations()
                        .put(key, value.replace(Networking.External.MEMBER, name)));
        Metadata.write(
                service,
                Annotation.EXPOSED.to(Annotation.list(spec.annotations().keySet())));
        Metadata.write(
                service,
                new Annotation.Change(
                        Annotation.NODE_ADDRESS,
                        wiring.outside().get(name) instanceof Outside.NodePorts ports
                                ? Optional.of(ports.host())
                                : node));
        service.getSpec().setType(spec.type() == Networking.External.Type.NODE_PORT ? "NodePort" : "LoadBalancer");
    }

    private static void removeAnnotations(Service service) {
        Set<String> keys = service.getMetadata().getAnnotations().keySet();
        keys.removeAll(
                Annotation.names(Metadata.read(Annotation.EXPOSED, service).orElse("")));
        keys.removeAll(Set.of(Annotation.EXPOSED.key(), Annotation.NODE_ADDRESS.key()));
    }
}
