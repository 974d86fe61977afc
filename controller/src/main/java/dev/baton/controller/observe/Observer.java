package dev.baton.controller.observe;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.toMap;

import dev.baton.acl.Credentials;
import dev.baton.acl.Password;
import dev.baton.api.ValkeyCluster;
import dev.baton.api.ValkeyClusterSpec;
import dev.baton.api.ValkeyClusterStatus;
import dev.baton.controller.model.ClusterId;
import dev.baton.controller.model.Desired;
import dev.baton.controller.model.Drift;
import dev.baton.controller.model.Location;
import dev.baton.controller.model.Ownership;
import dev.baton.controller.model.Requests;
import dev.baton.controller.model.Revisions;
import dev.baton.controller.model.Shard;
import dev.baton.controller.model.Slots;
import dev.baton.controller.model.Snapshot;
import dev.baton.controller.plan.Approval;
import dev.baton.controller.plan.FailoverRequest;
import dev.baton.controller.render.ConfigMaps;
import dev.baton.controller.render.Note;
import dev.baton.controller.render.PodSecret;
import dev.baton.controller.render.Secrets;
import dev.baton.controller.render.SupportingObjects;
import dev.baton.controller.spec.InvalidSpecException;
import dev.baton.controller.spec.Validation;
import dev.baton.controller.valkey.Connection;
import dev.baton.controller.valkey.Connections;
import dev.baton.controller.valkey.Endpoint;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.Secret;
import io.fabric8.kubernetes.client.KubernetesClient;
import java.time.InstantSource;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Supplier;

/** Reads Kubernetes, then the servers that it shows, and returns one snapshot. */
public final class Observer {
    private final KubernetesClient client;
    private final RecentLists recent;
    private final Connections connections;
    private final Function<String, Location> locations;
    private final InstantSource clock;

    /** A valid spec. With an {@code error}, it is the last valid one and not the resource's own. */
    private record Accepted(ValkeyClusterSpec spec, Desired desired, Optional<String> error) {}

    public Observer(
            KubernetesClient client,
            RecentLists recent,
            Connections connections,
            Function<String, Location> locations,
            InstantSource clock) {
        this.client = client;
        this.recent = recent;
        this.connections = connections;
        this.locations = locations;
        this.clock = clock;
    }

    public Observation observe(ValkeyCluster resource) {
        ClusterId cluster = ClusterId.of(resource);
        LiveObjects live = LiveObjects.read(client, recent, cluster);
        String error;
        try {
            if (resource.specError().isEmpty()) {
                ValkeyClusterSpec spec = resource.getSpec();
                return observe(resource, live, new Accepted(spec, Validation.asked(spec), Optional.empty()));
            }
            error = resource.specError().get();
        } catch (InvalidSpecException e) {
            error = requireNonNull(e.getMessage());
        }
        Optional<Accepted> former = lastAccepted(cluster, live, error);
        return former.isPresent() ? observe(resource, live, former.get()) : new Observation.NothingAccepted(error);
    }

    /** Lets go of the servers of a cluster that is gone. */
    public void forget(ClusterId cluster) {
        connections.to(cluster.toString(), List.of());
        recent.discard(cluster);
    }

    private Observation observe(ValkeyCluster resource, LiveObjects live, Accepted accepted) {
        ClusterId cluster = ClusterId.of(resource);
        Desired desired = accepted.desired();
        MemberReader members = new MemberReader(cluster, live, locations, clock.instant());

        String rotation = requireNonNullElse(accepted.spec().systemPasswordsRotatedAt(), "");
        Optional<Secret> system = LiveObjects.named(live.secrets(), cluster.systemSecret());
        Credentials credentials = Secrets.credentials(system, rotation);
        Password app = Secrets.appPassword(system, LiveObjects.named(live.secrets(), cluster.appSecret()));
        Set<String> tried = LiveObjects.named(live.configMaps(), cluster.specConfigMap())
                .flatMap(map -> Note.TRIED_RULES.on(map, Note::readNames))
                .orElse(Set.of());
        SecurityReader.Result security = new SecurityReader(
                        cluster,
                        accepted.spec(),
                        name -> secret(cluster, name),
                        LiveObjects.named(live.secrets(), cluster.aclSecret()))
                .read(app, tried, members.hostNames(), credentials.needsStep(rotation), clock.instant());

        // With TLS on and no authority to verify a server by, no password is sent to it.
        List<Endpoint> endpoints = security.security().hasCertificate()
                ? members.endpoints(credentials, security.certificate())
                : List.of();
        Map<String, Connection> lines = connections.to(cluster.toString(), endpoints);
        List<Shard> shards = Ownership.shards(desired.shards(), members.read(lines), lastSeen(resource.getStatus()));

        Revisions revisions = ConfigMaps.readRevisions(live.configMaps(), desired.revision());
        int shardsInUse = shards.stream()
                .filter(shard -> !shard.members().isEmpty())
                .mapToInt(shard -> shard.index() + 1)
                .reduce(desired.shards(), Math::max);
        PodSecret podSecret = new PodSecret(
                credentials,
                security.users(),
                shardsInUse,
                revisions.fullSync(desired.settings()),
                security.certificate());
        Map<Drift, HasMetadata> corrections = Corrections.find(
                cluster,
                live,
                Secrets.system(cluster, credentials, app, live.volumes()),
                new SupportingObjects(cluster, accepted.spec(), desired).all(app, podSecret, revisions, shards));

        Snapshot snapshot = new Snapshot(
                clock.instant(),
                cluster,
                desired,
                accepted.error(),
                revisions,
                podSecret.version(),
                List.copyOf(corrections.keySet()),
                shards,
                resource.getStatus().dataLosses(),
                new Requests(tokens(resource, Approval.ANNOTATION), tokens(resource, FailoverRequest.ANNOTATION)),
                security.security(),
                Snapshot.Turn.GRANTED);
        Supplier<Secret> rotated = () -> (Secret) SupportingObjects.corrected(
                system.orElseThrow(), Secrets.system(cluster, credentials.step(rotation), app, live.volumes()));
        return new Observation.Seen(snapshot, resource.getMetadata().getResourceVersion(), corrections, lines, rotated);
    }

    // Read by name and never cached, so the operator holds no Secret that no cluster names.
    private Optional<Secret> secret(ClusterId cluster, String name) {
        return Optional.ofNullable(
                client.secrets().inNamespace(cluster.namespace()).withName(name).get());
    }

    private static Optional<Accepted> lastAccepted(ClusterId cluster, LiveObjects live, String error) {
        Optional<ValkeyClusterSpec> stored =
                LiveObjects.named(live.configMaps(), cluster.specConfigMap()).flatMap(ConfigMaps::readAcceptedSpec);
        try {
            return stored.isEmpty()
                    ? Optional.empty()
                    : Optional.of(new Accepted(stored.get(), Validation.desired(stored.get()), Optional.of(error)));
        } catch (InvalidSpecException editedByHand) {
            return Optional.empty();
        }
    }

    private static Map<Integer, Shard.LastSeen> lastSeen(ValkeyClusterStatus status) {
        return status.shards().stream()
                .collect(toMap(
                        ValkeyClusterStatus.Shard::index,
                        shard -> new Shard.LastSeen(Slots.parse(shard.slots()), Optional.ofNullable(shard.runId()))));
    }

    private static Set<String> tokens(ValkeyCluster resource, String annotation) {
        return Note.readNames(resource.getMetadata().getAnnotations().getOrDefault(annotation, ""));
    }
}
