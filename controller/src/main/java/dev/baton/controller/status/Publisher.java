package dev.baton.controller.status;

import dev.baton.acl.Sha256;
import dev.baton.api.ConditionType;
import dev.baton.api.ValkeyCluster;
import dev.baton.api.ValkeyClusterStatus;
import dev.baton.controller.model.ClusterId;
import io.fabric8.kubernetes.api.model.Event;
import io.fabric8.kubernetes.api.model.EventBuilder;
import io.fabric8.kubernetes.api.model.ObjectMetaBuilder;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.fabric8.kubernetes.client.dsl.base.PatchContext;
import io.fabric8.kubernetes.client.dsl.base.PatchType;
import java.net.HttpURLConnection;
import java.time.InstantSource;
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
                Stream.concat(Notice.of(report).stream(), failovers.stream().map(Notice::of)));
        metrics.record(resource, status, Optional.of(report), failovers);
    }

    public void publishNothingAccepted(ValkeyCluster resource, String specError) {
        ValkeyClusterStatus status = Statuses.nothingAccepted(resource, specError, clock.instant());
        publish(resource, status, Stream.empty());
        metrics.record(resource, status, Optional.empty(), List.of());
    }

    /** For a deleted cluster that Baton no longer looks after. */
    public void publishDeleted(ValkeyCluster resource) {
        publish(resource, Statuses.deleted(resource, clock.instant()), Stream.empty());
    }

    private void publish(ValkeyCluster resource, ValkeyClusterStatus status, Stream<Notice> notices) {
        Stream.concat(notices, Notice.ofStall(status).stream()).forEach(notice -> send(resource, notice));
        if (!status.equals(resource.getStatus())) {
            String uid = resource.getMetadata().getUid();
            var ifSameCluster = Map.of("op", "test", "path", "/metadata/uid", "value", uid);
            var setStatus = Map.of("op", "add", "path", "/status", "value", status);
            String patch = client.getKubernetesSerialization().asJson(List.of(ifSameCluster, setStatus));
            client.resource(resource).subresource("status").patch(PatchContext.of(PatchType.JSON), patch);
            status.condition(ConditionType.READY)
                    .ifPresent(it -> LOG.debug("{}: {}: {}", ClusterId.of(resource), it.getReason(), it.getMessage()));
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
            if (notice.isWarning()) {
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
        ClusterId cluster = ClusterId.of(resource);
        String now = Statuses.seconds(clock.instant());
        return new EventBuilder()
                .withMetadata(new ObjectMetaBuilder()
                        .withNamespace(cluster.namespace())
                        .withName(name)
                        .build())
                .withNewInvolvedObject()
                .withApiVersion(resource.getApiVersion())
                .withKind(resource.getKind())
                .withNamespace(cluster.namespace())
                .withName(cluster.name())
                .withUid(cluster.uid())
                .endInvolvedObject()
                .withType(notice.isWarning() ? "Warning" : "Normal")
                .withReason(notice.reason())
                .withMessage(notice.message())
                .withNewSource("baton", null)
                .withFirstTimestamp(now)
                .withLastTimestamp(now)
                .withCount(1)
                .build();
    }
}
