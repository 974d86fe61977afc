package dev.baton.chaos.scenarios;

import static org.assertj.core.api.Assertions.assertThat;

import dev.baton.chaos.harness.TestCluster;
import java.nio.file.Path;

/** {@code kubectl baton plan} in a cluster's namespace, from the packaged file. */
final class Plans {
    private static final int REFUSED = 4;

    private final Shell shell;
    private final TestCluster cluster;

    Plans(Path directory, TestCluster cluster) {
        this.cluster = cluster;
        shell = new Shell(directory);
        shell.bring("target/kubectl-baton");
    }

    Shell.Result of(Path manifest) {
        return shell.attempt(
                "kubectl", "baton", "plan", "-f", manifest.toAbsolutePath().toString(), "-n", cluster.namespace());
    }

    void assertRefuses(String spec, String why) {
        String file = shell.write(
                "cluster.yaml",
                "{apiVersion: valkey.baton.dev/v1alpha1, kind: ValkeyCluster, metadata: {name: %s}, spec: %s}"
                        .formatted(cluster.name(), spec));
        Shell.Result plan = of(shell.directory().resolve(file));
        assertThat(plan.exitCode()).as(plan.output()).isEqualTo(REFUSED);
        assertThat(plan.output()).contains(why);
    }
}
