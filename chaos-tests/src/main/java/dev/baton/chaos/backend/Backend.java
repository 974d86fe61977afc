package dev.baton.chaos.backend;

import io.fabric8.kubernetes.api.model.PodSpec;
import io.fabric8.kubernetes.client.Config;
import java.util.Optional;

/** A Kubernetes to run on. */
public sealed interface Backend extends AutoCloseable permits Sandbox, K3s, NamedContext {

    /** The back end that {@code scripts/with-cluster} chose. There is no default. */
    static Backend chosen() {
        String name = Settings.required("BATON_BACKEND");
        return switch (name) {
            case "sandbox" -> new Sandbox();
            case "k3s" -> new K3s();
            case "context" -> new NamedContext(Settings.required("BATON_CONTEXT"));
            default -> throw new IllegalStateException("unknown back end: " + name);
        };
    }

    Config config();

    /** Makes the image available to the operator's and the workload's pods. */
    void load(Image image);

    /**
     * Gives the workers a Valkey image on Debian and names it. Absent where images cannot be built.
     *
     * @param series 8.0, 8.1 or 9.1
     */
    default Optional<String> debianImage(String series) {
        return Optional.empty();
    }

    /** Keeps the operator's or the workload's pod off the nodes that scenarios break. */
    default void place(PodSpec pod) {}

    /** The image for a spec that names none, where the default one cannot be pulled. */
    default Optional<String> valkeyImage() {
        return Optional.empty();
    }

    /** Absent where nodes and processes cannot be broken. */
    default Optional<Faults> faults() {
        return Optional.empty();
    }

    @Override
    default void close() {}
}
