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

    // Ports of its own, since it names sockets in /tmp after them and would reach another store there. It also uses
    // those 10000 higher.
    private final int port = new SecureRandom().nextInt(500, 800) * 10;
    private final Process process;

    LocalStore(Path directory) throws IOException {
        ProcessBuilder weed = new ProcessBuilder(
                "weed",
                "server",
                "-s3",
                "-dir=" + directory,
                "-ip=127.0.0.1",
                "-s3.port=" + port,
                "-master.port=" + (port + 1),
                "-volume.port=" + (port + 2),
                "-filer.port=" + (port + 3),
                "-s3.port.iceberg=0",
                "-master.telemetry=false",
                "-master.volumeSizeLimitMB=256",
                "-volume.max=50");
        weed.environment().putAll(KEYS);
        process = weed.redirectErrorStream(true)
                .redirectOutput(directory.resolve("log").toFile())
                .start();
        Runtime.getRuntime().addShutdownHook(new Thread(process::destroyForcibly));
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
        return new Folder(new S3(bucket, null, "http://127.0.0.1:" + port, null, "s3"), path);
    }

    Store open(Folder folder) throws IOException {
        return Store.open(folder, KEYS);
    }

    @Override
    public void close() {
        process.destroyForcibly().onExit().join();
    }
}
