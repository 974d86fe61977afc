package dev.baton.chaos.harness;

import dev.baton.api.ValkeyCluster;
import dev.baton.api.ValkeyClusterStatus;
import io.fabric8.kubernetes.api.model.Event;
import io.fabric8.kubernetes.api.model.EventList;
import io.fabric8.kubernetes.api.model.KubernetesResourceList;
import io.fabric8.kubernetes.api.model.ListOptions;
import io.fabric8.kubernetes.api.model.ListOptionsBuilder;
import io.fabric8.kubernetes.api.model.PodList;
import io.fabric8.kubernetes.client.Watch;
import io.fabric8.kubernetes.client.Watcher;
import io.fabric8.kubernetes.client.WatcherException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Watches a cluster's status, pods and events, and keeps every change. */
public final class Recorder implements AutoCloseable {

    private final TestCluster cluster;
    private final Consumer<Notice> narrator;
    private final ValkeyClusterStatus before;
    private final List<PodState> originals;
    private final List<ValkeyClusterStatus> statuses = new CopyOnWriteArrayList<>();
    private final List<PodState> pods = new CopyOnWriteArrayList<>();
    private final List<Notice> events = new CopyOnWriteArrayList<>();
    private final Map<String, Integer> eventCounts = new ConcurrentHashMap<>();
    private final List<Watch> watches;

    private volatile @Nullable WatcherException broken;

    /** The narrator is told each event. */
    public Recorder(TestCluster cluster, Consumer<Notice> narrator) {
        this.cluster = cluster;
        this.narrator = narrator;
        var resources = cluster.client().resources(ValkeyCluster.class).inNamespace(cluster.namespace());
        var ownEvents = cluster.client()
                .v1()
                .events()
                .inNamespace(cluster.namespace())
                .withField("involvedObject.kind", "ValkeyCluster");
        KubernetesResourceList<ValkeyCluster> resourceList = resources.list();
        PodList podList = cluster.podSelection().list();
        EventList eventList = ownEvents.list();
        before = resourceList.getItems().getFirst().getStatus();
        originals = podList.getItems().stream().map(PodState::of).toList();
        eventList
                .getItems()
                .forEach(event -> eventCounts.put(event.getMetadata().getUid(), count(event)));
        watches = List.of(
                resources.watch(
                        after(resourceList), watcher((resource, deleted) -> statuses.add(resource.getStatus()))),
                cluster.podSelection()
                        .watch(after(podList), watcher((pod, deleted) -> pods.add(PodState.of(pod, deleted)))),
                ownEvents.watch(after(eventList), watcher((event, deleted) -> add(event))));
    }

    /** The story so far, once the watches have caught up with the present. */
    public Story story() {
        ValkeyClusterStatus status = cluster.status();
        List<PodState> present = cluster.pods().stream().map(PodState::of).toList();
        Waiting.upTo(Duration.ofSeconds(20), "the recorder to catch up").until(() -> {
            if (broken != null) {
                throw new IllegalStateException("a watch ended, so the story has a gap", broken);
            }
            boolean statusSeen = status.equals(statuses.isEmpty() ? before : statuses.getLast())
                    || (!status.equals(before) && statuses.contains(status));
            return statusSeen && present.stream().allMatch(pod -> originals.contains(pod) || pods.contains(pod));
        });
        return soFar();
    }

    /** The story so far, without asking the API server. */
    public Story soFar() {
        return new Story(before, originals, List.copyOf(statuses), List.copyOf(pods), List.copyOf(events));
    }

    // Kubernetes folds repeats of an event into one object with a count.
    private void add(Event event) {
        int known =
                Objects.requireNonNullElse(eventCounts.put(event.getMetadata().getUid(), count(event)), 0);
        for (int i = known; i < count(event); i++) {
            events.add(new Notice(event.getType(), event.getReason(), event.getMessage()));
            narrator.accept(events.getLast());
        }
    }

    private static int count(Event event) {
        return Objects.requireNonNullElse(event.getCount(), 1);
    }

    private static ListOptions after(KubernetesResourceList<?> list) {
        return new ListOptionsBuilder()
                .withResourceVersion(list.getMetadata().getResourceVersion())
                .build();
    }

    private <T> Watcher<T> watcher(BiConsumer<T, Boolean> onChange) {
        return new Watcher<>() {
            @Override
            public void eventReceived(Action action, T object) {
                if (action != Action.BOOKMARK) {
                    onChange.accept(object, action == Action.DELETED);
                }
            }

            @Override
            public void onClose(WatcherException cause) {
                broken = cause;
            }
        };
    }

    @Override
    public void close() {
        watches.forEach(Watch::close);
    }
}
