package dev.baton.controller.kube;

import dev.baton.controller.model.desired.Limits;
import dev.baton.controller.model.desired.Revision;
import io.fabric8.kubernetes.api.model.Container;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.Quantity;
import io.fabric8.kubernetes.api.model.ResourceRequirements;
import java.util.Objects;
import java.util.OptionalLong;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The container in which Valkey runs. */
public final class ServerContainer {
    public static final String NAME = "server";
    /** The container that fetches a backup before the server starts, and the one in a backup's Job. */
    public static final String TRANSFER = "baton-transfer";

    /** How the pod scripts and the exporter reach the server, whatever its ports ask of clients. */
    public static final String SOCKET_DIRECTORY = "/run/baton-socket";

    public static final String SOCKET = SOCKET_DIRECTORY + "/server.sock";

    private ServerContainer() {}

    /** The limits that a pod really has, whoever set them. */
    public static Limits limits(Pod pod) {

        OptionalLong memory =
                limits(Stream.concat(given(pod), asked(pod)), "memory").findFirst();
        // A directory that is no volume counts against the sum of all containers' limits.
        long storage = limits(pod.getSpec().getContainers().stream().map(Container::getResources), "ephemeral-storage")
                .sum();
        return new Limits(memory, storage == 0 ? OptionalLong.empty() : OptionalLong.of(storage));
    }

    /** Whether the kubelet has given it the processor and memory that the pod's spec asks for. */
    public static boolean hasItsSize(Pod pod) {
        return given(pod)
                .anyMatch(real -> asked(pod)
                        .allMatch(wanted -> Revision.RESIZABLE.stream()
                                .allMatch(name -> agree(
                                                wanted.getLimits().get(name),
                                                real.getLimits().get(name))
                                        && agree(
                                                wanted.getRequests().get(name),
                                                real.getRequests().get(name)))));
    }

    private static boolean agree(@Nullable Quantity wanted, @Nullable Quantity real) {
        return wanted == null || wanted.equals(real);
    }

    private static Stream<ResourceRequirements> given(Pod pod) {
        return Stream.ofNullable(pod.getStatus())
                .flatMap(status -> status.getContainerStatuses().stream())
                .filter(it -> it.getName().equals(NAME))
                .flatMap(it -> Stream.ofNullable(it.getResources()));
    }

    private static Stream<ResourceRequirements> asked(Pod pod) {
        return pod.getSpec().getContainers().stream()
                .filter(it -> it.getName().equals(NAME))
                .flatMap(it -> Stream.ofNullable(it.getResources()));
    }

    private static LongStream limits(Stream<ResourceRequirements> resources, String name) {
        return resources
                .filter(Objects::nonNull)
                .map(it -> it.getLimits().get(name))
                .filter(Objects::nonNull)
                .mapToLong(limit -> limit.getNumericalAmount().longValue());
    }
}
