package dev.baton.controller.observe;

import static java.util.stream.Collectors.toMap;

import dev.baton.api.Networking;
import dev.baton.controller.kube.Labels;
import dev.baton.controller.kube.LiveObjects;
import dev.baton.controller.kube.Metadata;
import dev.baton.controller.model.ClusterId;
import dev.baton.controller.model.Ports;
import dev.baton.controller.model.member.Annotation;
import dev.baton.controller.model.network.Outside;
import io.fabric8.kubernetes.api.model.Service;
import io.fabric8.kubernetes.api.model.ServicePort;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Reads the outside address of the seed and of each member.
 *
 * @param nodes the address of each node that is there to stay
 */
record OutsideReader(ClusterId cluster, Networking.External external, LiveObjects live, Map<String, String> nodes) {

    // All that a server accepts as its name. It also keeps a cloud's text from becoming syntax.
    private static final Pattern HOST = Pattern.compile("[-A-Za-z0-9.]{1,253}");

    /** Without cluster mode, no client is sent to a member. */
    Map<String, Outside> read(boolean clustered) {
        Map<String, Outside> found = new TreeMap<>();
        for (Service service : live.services()) {
            String name = service.getMetadata().getName();
            if (clustered
                    && Labels.member(cluster, service).isPresent()
                    && Metadata.read(Annotation.RETIRED, service).isEmpty()) {
                found.put(name, isBalanced() ? balancer(service) : nodePorts(service));
            } else if ((name.equals(cluster.service()) || name.equals(cluster.readService())) && isBalanced()) {
                found.put(name, balancer(service));
            }
        }
        return found;
    }

    private boolean isBalanced() {
        return external.type() == Networking.External.Type.LOAD_BALANCER;
    }

    private Outside balancer(Service service) {
        List<String> given = Stream.ofNullable(service.getStatus())
                .flatMap(status -> Stream.ofNullable(status.getLoadBalancer()))
                .flatMap(balancer -> balancer.getIngress().stream())
                .flatMap(ingress -> Stream.of(ingress.getIp(), ingress.getHostname()))
                .filter(Objects::nonNull)
                .toList();
        return given.isEmpty()
                ? new Outside.Pending("its load balancer is pending")
                : at(service, given, Outside.Balancer::new);
    }

    // Any node leads to the member, so it keeps the first until that one goes.
    private Outside nodePorts(Service service) {
        Map<Integer, Integer> ports = service.getSpec().getPorts().stream()
                .filter(port -> port.getNodePort() != null)
                .collect(toMap(ServicePort::getPort, ServicePort::getNodePort, (one, other) -> one));
        Stream<String> ownNode =
                LiveObjects.named(live.pods(), service.getMetadata().getName())
                        .map(pod -> pod.getSpec().getNodeName())
                        .stream()
                        .flatMap(node -> Stream.concat(Stream.ofNullable(nodes.get(node)), nodes.values().stream()));
        List<String> given = Stream.concat(
                        Metadata.read(Annotation.NODE_ADDRESS, service).filter(nodes::containsValue).stream(), ownNode)
                .toList();
        if (!ports.keySet().containsAll(List.of(Ports.CLIENTS, Ports.TLS))) {
            return new Outside.Pending("its Service has no node ports yet");
        }
        if (given.isEmpty() && external.hostname() == null) {
            return new Outside.Pending(
                    nodes.isEmpty()
                            ? "the operator does not watch nodes: set networking.external.hostname"
                            : "its pod has no node yet");
        }
        return at(service, given, host -> new Outside.NodePorts(host, ports));
    }

    private Outside at(Service service, List<String> given, Function<String, Outside> address) {
        return external.hostnameOf(service.getMetadata().getName())
                .or(() -> given.stream().filter(HOST.asMatchPredicate()).findFirst())
                .map(address)
                .orElseGet(() -> new Outside.Pending(
                        "a server cannot announce " + given.getFirst() + ": set networking.external.hostname"));
    }
}
