package dev.baton.chaos.harness;

import dev.baton.chaos.backend.Backend;
import dev.baton.chaos.backend.Image;
import io.fabric8.kubernetes.api.model.NamespaceBuilder;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientBuilder;
import java.time.Duration;

/** A Kubernetes that runs this tree's operator. */
public record Testbed(Backend backend, KubernetesClient client) implements AutoCloseable {

    /** Marks the namespaces that the harness makes. */
    private static final String LABEL = "baton.dev/scenario";

    public static Testbed open() {
        Backend backend = Backend.chosen();
        Testbed testbed = new Testbed(
                backend,
                new KubernetesClientBuilder().withConfig(backend.config()).build());
        backend.load(Image.operator());
        backend.load(Image.workload());
        testbed.operator().install();
        return testbed;
    }

    public Operator operator() {
        return new Operator(backend, client);
    }

    /** A cluster that has yet to be created, in a new namespace that enforces restricted Pod Security. */
    public TestCluster newCluster(String name) {
        String namespace = client.resource(new NamespaceBuilder()
                        .withNewMetadata()
                        .withGenerateName("baton-test-")
                        .addToLabels(LABEL, "true")
                        .addToLabels("pod-security.kubernetes.io/enforce", "restricted")
                        .endMetadata()
                        .build())
                .create()
                .getMetadata()
                .getName();
        Waiting.upTo(Duration.ofSeconds(30), "the default ServiceAccount")
                .until(() -> client.serviceAccounts()
                                .inNamespace(namespace)
                                .withName("default")
                                .get()
                        != null);
        return new TestCluster(this, namespace, name);
    }

    @Override
    public void close() {
        client.close();
        backend.close();
    }
}
