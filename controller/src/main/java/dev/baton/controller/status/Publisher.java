package dev.baton.controller.status;

import dev.baton.acl.Sha256;
import dev.baton.api.ConditionType;
import dev.baton.api.ValkeyCluster;
import dev.baton.api.ValkeyClusterStatus;
import dev.baton.controller.model.ClusterId;
import io.fabric8.kubernetes.api.model.Event;
import io.fabric8.kubernetes.api.model.EventBuilder;
import io.fabric8.kubernetes.api.model.ObjectMeta;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.fabric8.kubernetes.client.dsl.base.PatchContext;
import io.fabric8.kubernetes.client.dsl.base.PatchType;
import java.net.HttpURLConnection;
import java.time.InstantSource;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Writes status and events, and only when there is something new to say. */
public final class Publisher {
    private static final Logger LOG = LoggerFactory.getLogger(Publisher.class);
    private static final int EVENTS_REMEMBERED = 4096;

    private final KubernetesClient client;
    private final Metrics metrics;
    private final InstantSource clock;
    // Only saves requests. An event's name follows from what it is about, so the API server refuses a second one.
    private final Set<String> sent = ConcurrentHashMap.newKeySet();

    public Publisher(KubernetesClient client, Metrics metrics, InstantSource clock) {
        this.metrics = metrics;
        this.client = client;
        this.clock = clock;
    }

    public void publish(ValkeyCluster resource, ValkeyClusterStatus status, Report report) {
        List<Failover> failovers = Failover.since(resource.getStatus(), report.snapshot());
        publish(
                resource,
                status,
                Stream.concat(Notice.of(report).stream(), failovers.stream().map(Notice::of))
                        .toList());
        metrics.record(resource, status, Optional.of(report), failovers);
    }

    public void publishNothingAccepted(ValkeyCluster resource, String specError) {
        ValkeyClusterStatus status = Statuses.nothingAccepted(resource, specError, clock.instant());
        publish(resource, status, List.of());
        metrics.record(resource, status, Optional.empty(), List.of());
    }

    private void publish(ValkeyCluster resource, ValkeyClusterStatus status, List<Notice> notices) {
        Stream.concat(notices.stream(), Notice.ofStall(status).stream()).forEach(notice -> send(resource, notice));
        if (!status.equals(resource.getStatus())) {
            String patch = client.getKubernetesSerialization()
                    .asJson(List.of(
                            Map.of(
                                    "op",
                                    "test",
                                    "path",
                                    "/metadata/uid",
                                    "value",
                                    resource.getMetadata().getUid()),
                            Map.of("op", "add", "path", "/status", "value", status)));
            client.resource(resource).subresource("status").patch(PatchContext.of(PatchType.JSON), patch);
            status.condition(ConditionType.READY)
                    .ifPresent(ready ->
                            LOG.debug("{}: {}: {}", ClusterId.of(resource), ready.getReason(), ready.getMessage()));
        }
    }

    private void send(ValkeyCluster resource, Notice notice) {
        ClusterId cluster = ClusterId.of(resource);
        String name = cluster.name() + "."
                + Sha256.hex(cluster.uid() + notice.reason() + notice.subject()).substring(0, 16);
        if (sent.contains(name)) {
            return;
        }
        try {
            client.resource(event(resource, name, notice)).create();
            if (notice.type() == Notice.Type.WARNING) {
                LOG.warn("{}: {}: {}", cluster, notice.reason(), notice.message());
            }
        } catch (KubernetesClientException e) {
            if (e.getCode() != HttpURLConnection.HTTP_CONFLICT) {
                LOG.warn("{}: could not record the event \"{}\": {}", cluster, notice.message(), e.getMessage());
                return;
            }
        }
        if (sent.size() >= EVENTS_REMEMBERED) {
            sent.clear();
        }
        sent.add(name);
    }

    private Event event(ValkeyCluster resource, String name, Notice notice) {
        ObjectMeta cluster = resource.getMetadata();
        String now = clock.instant().truncatedTo(ChronoUnit.SECONDS).toString();
        return new EventBuilder()
                .withNewMetadata()
                .withNamespace(cluster.getNamespace())
                .withName(name)
                .endMetadata()
                .withNewInvolvedObject()
                .withApiVersion(resource.getApiVersion())
                .withKind(resource.getKind())
                .withNamespace(cluster.getNamespace())
                .withName(cluster.getName())
                .withUid(cluster.getUid())
                .endInvolvedObject()
                .withType(notice.type() == Notice.Type.WARNING ? "Warning" : "Normal")
                .withReason(notice.reason())
                .withMessage(notice.message())
                .withNewSource()
                .withComponent("baton")
                .endSource()
                .withFirstTimestamp(now)
                .withLastTimestamp(now)
                .withCount(1)
                .build();
    }
}
