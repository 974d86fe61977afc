package dev.baton.chaos.backend;

import java.nio.file.Path;

/** An image built from this tree, and the archive that holds it unless it went to a registry. */
public record Image(String name, Path archive) {

    public static Image operator() {
        return new Image(Settings.required("BATON_OPERATOR_IMAGE"), Path.of("controller/target/jib-image.tar"));
    }

    public static Image workload() {
        return new Image(Settings.required("BATON_WORKLOAD_IMAGE"), Path.of("chaos-tests/target/jib-image.tar"));
    }
}
