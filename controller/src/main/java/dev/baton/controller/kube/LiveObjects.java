package dev.baton.controller.kube;

import io.fabric8.kubernetes.api.model.ConfigMap;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.PersistentVolumeClaim;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.Secret;
import io.fabric8.kubernetes.api.model.Service;
import io.fabric8.kubernetes.api.model.discovery.v1.EndpointSlice;
import io.fabric8.kubernetes.api.model.networking.v1.NetworkPolicy;
import io.fabric8.kubernetes.api.model.policy.v1.PodDisruptionBudget;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** A cluster's Kubernetes objects, as one pass found them. */
public record LiveObjects(
        List<Pod> pods,
        List<Service> services,
        List<EndpointSlice> endpoints,
        List<PersistentVolumeClaim> volumes,
        List<Secret> secrets,
        List<ConfigMap> configMaps,
        List<PodDisruptionBudget> budgets,
        List<NetworkPolicy> policies) {

    public Optional<Secret> secret(String name) {
        return named(secrets, name);
    }

    public Optional<ConfigMap> configMap(String name) {
        return named(configMaps, name);
    }

    public static <T extends HasMetadata> Optional<T> named(List<T> objects, String name) {
        return objects.stream()
                .filter(object -> object.getMetadata().getName().equals(name))
                .findFirst();
    }

    /** All that should have the cluster as its owner. Whether a volume does follows from the reclaim policy. */
    public Stream<HasMetadata> dependents() {
        return Stream.of(pods, services, secrets, configMaps, budgets, policies).flatMap(List::stream);
    }

    /** The live counterpart of a rendered supporting object. */
    public Optional<? extends HasMetadata> find(HasMetadata rendered) {
        String name = rendered.getMetadata().getName();
        return switch (rendered) {
            case Secret secret -> named(secrets, name);
            case ConfigMap map -> named(configMaps, name);
            case Service service -> named(services, name);
            case NetworkPolicy policy -> named(policies, name);
            default -> named(budgets, name);
        };
    }
}
