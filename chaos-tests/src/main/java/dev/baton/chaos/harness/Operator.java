package dev.baton.chaos.harness;

import dev.baton.api.ValkeyCluster;
import dev.baton.chaos.backend.Backend;
import dev.baton.chaos.backend.Faults;
import dev.baton.chaos.backend.Image;
import io.fabric8.kubernetes.api.model.Container;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.PodSpec;
import io.fabric8.kubernetes.api.model.apps.Deployment;
import io.fabric8.kubernetes.api.model.apps.DeploymentStrategy;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.fabric8.kubernetes.client.readiness.Readiness;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.awaitility.core.ConditionTimeoutException;

/** The operator, installed from {@code manifests/install.yaml}, as one replica that need not wait out a lease. */
public record Operator(Backend backend, KubernetesClient client) {

    private static final String NAMESPACE = "baton-system";

    public void install() {
        install(Path.of("."), Image.operator());
    }

    /** Installs the manifests of this source tree, with this image, over whatever is installed. */
    public void install(Path tree, Image image) {
        try {
            apply(tree.resolve("manifests/install.yaml"), image);
            Waiting.upTo(Duration.ofSeconds(30), "the CRD to be served")
                    .ignoreException(KubernetesClientException.class)
                    .until(() -> client.resources(ValkeyCluster.class)
                                    .inNamespace(NAMESPACE)
                                    .list()
                            != null);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        awaitRunning();
    }

    /** The first step of an upgrade. It ends every watch on a ValkeyCluster, so it comes before any recording. */
    public void installCrd() {
        client.apiextensions()
                .v1()
                .customResourceDefinitions()
                .load(new File("manifests/crds/valkeyclusters.valkey.baton.dev-v1.yml"))
                .forceConflicts()
                .serverSideApply();
    }

    public List<Pod> pods() {
        return client.pods()
                .inNamespace(NAMESPACE)
                .withLabel("app.kubernetes.io/name", "baton")
                .list()
                .getItems();
    }

    /** Runs {@code meanwhile} with no operator, and then brings it back. */
    public void whileDown(Runnable meanwhile) {
        scale(0);
        try {
            Waiting.upTo(Duration.ofMinutes(1), "the operator to stop").until(() -> pods().isEmpty());
            meanwhile.run();
        } finally {
            scale(1);
        }
        awaitRunning();
    }

    /** Kills the process with no warning, and replaces its pod, which spares the kubelet's growing back-off. */
    public void kill(Faults faults) {
        Pod pod = pods().getFirst();
        faults.signal(NAMESPACE, pod.getMetadata().getName(), Faults.Signal.KILL);
        client.resource(pod).withGracePeriod(0).delete();
        awaitRunning();
    }

    /** What the running operator has logged. */
    public String log() {
        return client.pods().resource(pods().getFirst()).getLog();
    }

    private void scale(int replicas) {
        client.apps().deployments().inNamespace(NAMESPACE).withName("baton").scale(replicas);
    }

    private void awaitRunning() {
        try {
            Waiting.upTo(Duration.ofMinutes(2), "the operator").until(this::pods, this::oneIsReady);
        } catch (ConditionTimeoutException e) {
            Path saved = new Evidence(client, "operator-start").save(pods());
            throw new IllegalStateException("the operator did not start; see " + saved, e);
        }
    }

    private boolean oneIsReady(List<Pod> pods) {
        String image = client.apps()
                .deployments()
                .inNamespace(NAMESPACE)
                .withName("baton")
                .require()
                .getSpec()
                .getTemplate()
                .getSpec()
                .getContainers()
                .getFirst()
                .getImage();
        return pods.size() == 1
                && Readiness.isPodReady(pods.getFirst())
                && !pods.getFirst().isMarkedForDeletion()
                && pods.getFirst()
                        .getSpec()
                        .getContainers()
                        .getFirst()
                        .getImage()
                        .equals(image);
    }

    private void apply(Path file, Image image) throws IOException {
        try (InputStream yaml = Files.newInputStream(file)) {
            for (HasMetadata object : client.load(yaml).items()) {
                if (object instanceof Deployment deployment) {
                    deployment.getSpec().setReplicas(1);
                    deployment.getSpec().setStrategy(new DeploymentStrategy(null, "Recreate"));
                    adapt(deployment.getSpec().getTemplate().getSpec(), image);
                }
                client.resource(object).forceConflicts().serverSideApply();
            }
        }
    }

    private void adapt(PodSpec pod, Image image) {
        Container operator = pod.getContainers().getFirst();
        operator.setImage(image.name());
        operator.getArgs()
                .replaceAll(argument -> argument.startsWith("--image=") ? "--image=" + image.name() : argument);
        operator.getArgs().removeIf(argument -> argument.startsWith("--leader-election-lease"));
        backend.place(pod);
    }
}
