package dev.baton.chaos.scenarios;

import dev.baton.chaos.backend.Image;
import dev.baton.chaos.harness.TestCluster;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The sandbox's S3 store, under a prefix of one scenario's own. */
record Bucket(String endpoint, String id, String secret, String prefix) {
    private static final Shell SHELL = new Shell(Path.of("."));
    private static final Pattern KEY = Pattern.compile("<Key>([^<]*)</Key>");

    /** Starts the store unless it runs, and lets the workers run Jobs of the operator's image. */
    static synchronized Bucket open(Stage stage) {
        for (String node : stage.nodes().workers()) {
            if (SHELL.attempt(Shell.SANDBOX, "has-image", Image.operator().name(), node)
                            .exitCode()
                    != 0) {
                SHELL.run(
                        Shell.SANDBOX,
                        "load",
                        Image.operator().archive().toAbsolutePath().toString(),
                        node);
            }
        }
        String[] words =
                SHELL.run(Shell.SANDBOX, "store-on").lines().toList().getLast().split("[ ]|:(?=[a-z])", -1);
        return new Bucket(words[0], words[1], words[2], UUID.randomUUID().toString());
    }

    static void switchOff() {
        SHELL.run(Shell.SANDBOX, "store-off");
    }

    /** Gives a cluster's namespace the keys, and returns the value of an {@code s3} field. */
    String s3For(TestCluster cluster) {
        cluster.putSecret("s3", Map.of("AWS_ACCESS_KEY_ID", id, "AWS_SECRET_ACCESS_KEY", secret));
        return "{bucket: backups, prefix: %s, endpoint: '%s', secretName: s3}".formatted(prefix, endpoint);
    }

    List<String> files() {
        return keys("backups?list-type=2&prefix=" + prefix);
    }

    List<String> unfinishedUploads() {
        return keys("backups?prefix=" + prefix + "&uploads=");
    }

    private static List<String> keys(String query) {
        return KEY.matcher(ask(query)).results().map(key -> key.group(1)).toList();
    }

    void upload(String key, Path file) {
        ask("backups/" + key, "-T", file.toString());
    }

    void download(String key, Path file) {
        ask("backups/" + key, "-o", file.toString());
    }

    private static String ask(String path, String... options) {
        return SHELL.run(Stream.concat(Stream.of(Shell.SANDBOX, "store-ask", path, "--fail"), Stream.of(options))
                .toArray(String[]::new));
    }
}
