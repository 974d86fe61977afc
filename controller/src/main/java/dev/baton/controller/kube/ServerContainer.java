package dev.baton.controller.kube;

import dev.baton.controller.model.desired.Limits;
import io.fabric8.kubernetes.api.model.Container;
import io.fabric8.kubernetes.api.model.ContainerStatus;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.ResourceRequirements;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/** The container in which Valkey runs. */
public final class ServerContainer {
    public static final String NAME = "server";
    public static final int PORT = 6379;

    private ServerContainer() {}

    /** The limits that a pod really has, whoever set them. */
    public static Limits limits(Pod pod) {
        Stream<ResourceRequirements> resized = Optional.ofNullable(pod.getStatus()).stream()
                .flatMap(status -> status.getContainerStatuses().stream())
                .filter(it -> it.getName().equals(NAME))
                .map(ContainerStatus::getResources);
        Stream<ResourceRequirements> asked = pod.getSpec().getContainers().stream()
                .filter(it -> it.getName().equals(NAME))
                .map(Container::getResources);
        OptionalLong memory = limits(Stream.concat(resized, asked), "memory").findFirst();
        // A directory that is no volume counts against the sum of all containers' limits.
        long storage = limits(pod.getSpec().getContainers().stream().map(Container::getResources), "ephemeral-storage")
                .sum();
        return new Limits(memory, storage == 0 ? OptionalLong.empty() : OptionalLong.of(storage));
    }

    private static LongStream limits(Stream<ResourceRequirements> resources, String name) {
        return resources
                .filter(Objects::nonNull)
                .map(it -> it.getLimits().get(name))
                .filter(Objects::nonNull)
                .mapToLong(limit -> limit.getNumericalAmount().longValue());
    }
}
