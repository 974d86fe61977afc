package dev.baton.chaos.harness;

import static java.util.stream.Collectors.joining;

import io.fabric8.kubernetes.api.model.ContainerStatus;
import io.fabric8.kubernetes.api.model.Event;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.client.KubernetesClient;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.function.Supplier;

/** Saves what a person needs to understand a failure. It reads no Secret into a file. */
public final class Evidence {

    private final KubernetesClient client;
    private final Path directory;

    public Evidence(KubernetesClient client, String name) {
        this.client = client;
        this.directory = Path.of("chaos-tests/target/failures", name);
    }

    /** Returns the directory. */
    public Path save(TestCluster cluster) {
        write("resource.yaml", () -> yaml(cluster.resource().get()));
        write("events.txt", () -> events(cluster.namespace()));
        for (Member member : cluster.members()) {
            write(member.pod() + ".nodes.txt", member::nodes);
            write(member.pod() + ".info.txt", () -> member.call("INFO", "everything"));
        }
        save(client.pods().inNamespace(cluster.namespace()).list().getItems());
        return save(cluster.testbed().operator().pods());
    }

    public void save(Story story) {
        write(
                "statuses.txt",
                () -> story.statuses().stream().map(Story::describe).collect(joining("\n")));
        write(
                "pod-history.txt",
                () -> story.pods().stream().map(PodState::toString).collect(joining("\n")));
    }

    Path save(List<Pod> pods) {
        for (Pod pod : pods) {
            String name = pod.getMetadata().getName();
            write(name + ".yaml", () -> yaml(pod));
            for (ContainerStatus container : pod.getStatus().getContainerStatuses()) {
                String log = "/api/v1/namespaces/%s/pods/%s/log?timestamps=true&container=%s"
                        .formatted(pod.getMetadata().getNamespace(), name, container.getName());
                write(name + "." + container.getName() + ".log", () -> client.raw(log));
                if (container.getRestartCount() > 0) {
                    write(name + "." + container.getName() + ".previous.log", () -> client.raw(log + "&previous=true"));
                }
            }
        }
        return directory;
    }

    private String events(String namespace) {
        return client.v1().events().inNamespace(namespace).list().getItems().stream()
                .sorted(Comparator.comparing(
                        (Event event) -> event.getMetadata().getCreationTimestamp()))
                .map(event -> String.join(
                        "  ",
                        event.getMetadata().getCreationTimestamp(),
                        event.getType(),
                        event.getInvolvedObject().getName(),
                        event.getReason(),
                        event.getMessage()))
                .collect(joining("\n"));
    }

    private String yaml(Object object) {
        return client.getKubernetesSerialization().asYaml(object);
    }

    private void write(String file, Supplier<String> content) {
        String text;
        try {
            text = content.get();
        } catch (RuntimeException e) {
            // After a failure some pods will not answer, and that is evidence too.
            text = "not available: " + e;
        }
        try {
            Files.createDirectories(directory);
            Files.writeString(directory.resolve(file), text + "\n");
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
