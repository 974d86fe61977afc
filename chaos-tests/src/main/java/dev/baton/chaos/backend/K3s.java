package dev.baton.chaos.backend;

import io.fabric8.kubernetes.client.Config;
import java.io.IOException;
import java.io.UncheckedIOException;
import org.testcontainers.containers.Container.ExecResult;
import org.testcontainers.k3s.K3sContainer;
import org.testcontainers.utility.DockerImageName;
import org.testcontainers.utility.MountableFile;

/** One k3s node in Docker, which lasts as long as this process. */
final class K3s implements Backend {

    private static final String ARCHIVE = "/tmp/image.tar";

    private final K3sContainer container = new K3sContainer(DockerImageName.parse("rancher/k3s:v1.34.1-k3s1"));

    K3s() {
        container.start();
    }

    @Override
    public Config config() {
        return Config.fromKubeconfig(container.getKubeConfigYaml());
    }

    @Override
    public void load(Image image) {
        container.copyFileToContainer(MountableFile.forHostPath(image.archive().toAbsolutePath()), ARCHIVE);
        try {
            ExecResult result = container.execInContainer("ctr", "-n", "k8s.io", "images", "import", ARCHIVE);
            if (result.getExitCode() != 0) {
                throw new IllegalStateException("k3s could not import " + image.name() + ": " + result.getStderr());
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new IllegalStateException(e);
        }
    }

    @Override
    public void close() {
        container.stop();
    }
}
