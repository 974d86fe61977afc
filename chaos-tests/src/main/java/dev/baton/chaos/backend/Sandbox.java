package dev.baton.chaos.backend;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.fabric8.kubernetes.api.model.PodSpec;
import io.fabric8.kubernetes.api.model.TolerationBuilder;
import io.fabric8.kubernetes.client.Config;
import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** The running sandbox, driven through its script. */
final class Sandbox implements Backend, Faults {

    private static final String SCRIPT = "chaos-tests/sandbox/sandbox";
    private static final String HARNESS_NODE = "node4";
    private static final String HARNESS_KEY = "baton.dev/harness";

    private record Result(int exitCode, String output) {}

    @Override
    public Config config() {
        return Config.fromKubeconfig(new File(run("kubeconfig")));
    }

    @Override
    public void load(Image image) {
        if (attempt("has-image", image.name(), HARNESS_NODE).exitCode() != 0) {
            run("load", image.archive().toString(), HARNESS_NODE);
        }
    }

    @Override
    public Optional<String> debianImage(String series) {
        // The first call also tells of the build.
        return Optional.of(run("load-debian", series).lines().toList().getLast());
    }

    @Override
    public void place(PodSpec pod) {
        pod.setNodeSelector(Map.of(HARNESS_KEY, "true"));
        pod.getTolerations()
                .add(new TolerationBuilder()
                        .withKey(HARNESS_KEY)
                        .withOperator("Exists")
                        .build());
    }

    @Override
    public Optional<String> valkeyImage() {
        return Optional.of("valkey/valkey:9.1.0");
    }

    @Override
    public Optional<Faults> faults() {
        return Optional.of(this);
    }

    @Override
    public void signal(String namespace, String pod, Signal signal) {
        run("signal", namespace, pod, signal.name());
    }

    @Override
    public void destroy(String namespace, String pod) {
        run("destroy", namespace, pod);
    }

    @Override
    public void powerOff(String node) {
        run("power-off", node);
    }

    @Override
    public void powerOn(String node) {
        run("power-on", node);
    }

    @Override
    public void cut(String node) {
        run("cut", node);
    }

    @Override
    public void mend(String node) {
        run("mend", node);
    }

    @Override
    public void reuseAddress(String node, String ip) {
        run("next-ip", node, ip);
    }

    private static String run(String... arguments) {
        Result result = attempt(arguments);
        if (result.exitCode() != 0) {
            throw new IllegalStateException("sandbox " + String.join(" ", arguments) + " failed: " + result.output());
        }
        return result.output();
    }

    private static Result attempt(String... arguments) {
        List<String> command = new ArrayList<>(List.of(arguments));
        command.addFirst(SCRIPT);
        try {
            Process process =
                    new ProcessBuilder(command).redirectErrorStream(true).start();
            String output = new String(process.getInputStream().readAllBytes(), UTF_8);
            return new Result(process.onExit().join().exitValue(), output.strip());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
