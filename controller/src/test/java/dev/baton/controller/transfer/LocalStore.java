package dev.baton.controller.transfer;

import static dev.baton.controller.fixture.LocalCluster.eventually;

import dev.baton.api.S3;
import dev.baton.controller.model.backup.Folder;
import dev.baton.controller.model.backup.TransferEnvironment;
import java.io.IOException;
import java.nio.file.Path;
import java.security.SecureRandom;
import java.util.Map;

/** A real S3 store on loopback, which checks signatures. */
final class LocalStore implements AutoCloseable {
    static final Map<String, String> KEYS =
            Map.of(TransferEnvironment.ACCESS_KEY, "test", TransferEnvironment.SECRET_KEY, "test-secret");

    // An address of its own, so that builds can run side by side.
    private final String ip = "127.99." + new SecureRandom().nextInt(1, 250) + "." + new SecureRandom().nextInt(1, 250);
    private final Process process;

    LocalStore(Path directory) throws IOException {
        ProcessBuilder weed = new ProcessBuilder(
                "weed",
                "server",
                "-s3",
                "-dir=" + directory,
                "-ip=" + ip,
                "-ip.bind=" + ip,
                "-master.telemetry=false",
                "-master.volumeSizeLimitMB=256",
                "-volume.max=50");
        weed.environment().putAll(KEYS);
        process = weed.redirectErrorStream(true)
                .redirectOutput(directory.resolve("log").toFile())
                .start();
        try (Store store = open(folder("ready"))) {
            eventually(() -> org.assertj.core.api.Assertions.assertThatNoException()
                    .isThrownBy(() -> {
                        if (store.client().listBuckets().buckets().isEmpty()) {
                            store.client().createBucket(it -> it.bucket(store.bucket()));
                        }
                        store.write("ready", new byte[4096]);
                    }));
        }
    }

    Folder folder(String path) {
        return folder("backups", path);
    }

    Folder folder(String bucket, String path) {
        return new Folder(new S3(bucket, null, "http://" + ip + ":8333", null, "s3"), path);
    }

    Store open(Folder folder) throws IOException {
        return Store.open(folder, KEYS);
    }

    @Override
    public void close() {
        process.destroyForcibly().onExit().join();
    }
}
