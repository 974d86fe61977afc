package dev.baton.controller.transfer;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.ObjectMapper;
import dev.baton.controller.model.backup.JobResult;
import dev.baton.controller.model.backup.Order;
import dev.baton.controller.valkey.BackupLine;
import java.io.IOException;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Takes one backup: streams a snapshot of each shard into the store, and then writes the manifest. */
final class Copier {
    private static final int PAUSES = 3;

    private final Order.Take order;
    private final Store store;
    private final BackupLine.Login login;
    private final OneInstant instant = new OneInstant();
    // The first failure breaks off the other shards, whose errors then say nothing.
    private final AtomicReference<@Nullable String> failure = new AtomicReference<>();

    Copier(Order.Take order, Store store, BackupLine.Login login) {
        this.order = order;
        this.store = store;
        this.login = login;
    }

    JobResult run() {
        // Some stores would make a bucket for the first upload. This also spares the cluster a pause for nothing.
        store.list();
        List<Upload> uploads = new ArrayList<>();
        try {
            for (int shard = 0; shard < order.shards().size(); shard++) {
                uploads.add(new Upload(
                        store, Manifest.fileName(shard, order.shards().size())));
            }
            return JobResult.of(copy(fork(PAUSES), uploads));
        } catch (IOException | RuntimeException e) {
            abandon(e);
            return JobResult.failed(requireNonNull(failure.get()), Eraser.tryToErase(store));
        } finally {
            instant.close();
        }
    }

    private OneInstant.Taken fork(int pauses) throws IOException {
        try {
            return instant.take(order.shards(), login);
        } catch (OneInstant.Missed e) {
            instant.close();
            if (pauses == 1) {
                throw e;
            }
            return fork(pauses - 1);
        }
    }

    // Each has a thread, since a server drops a reader that keeps it waiting.
    private JobResult.Taken copy(OneInstant.Taken taken, List<Upload> uploads) throws IOException {
        List<CompletableFuture<Manifest.File>> copies = IntStream.range(0, uploads.size())
                .mapToObj(shard -> CompletableFuture.supplyAsync(
                        () -> copy(
                                taken.snapshots().get(shard),
                                Manifest.fileName(shard, uploads.size()),
                                uploads.get(shard)),
                        task -> new Thread(task).start()))
                .toList();
        CompletableFuture.allOf(copies.toArray(CompletableFuture[]::new)).join();
        List<Manifest.File> files = copies.stream().map(CompletableFuture::join).toList();
        String time = taken.time().truncatedTo(ChronoUnit.MILLIS).toString();
        store.write(
                Manifest.NAME,
                new ObjectMapper()
                        .writerWithDefaultPrettyPrinter()
                        .writeValueAsBytes(new Manifest(Manifest.FORMAT, order.cluster(), time, files)));
        return new JobResult.Taken(
                time,
                files.stream().mapToLong(Manifest.File::bytes).sum(),
                files.stream().mapToLong(Manifest.File::keys).sum(),
                taken.paused().toMillis());
    }

    private Manifest.File copy(OneInstant.Snapshot snapshot, String name, Upload upload) {
        try (upload) {
            RdbCheck check = new RdbCheck(upload);
            snapshot.line().copySnapshot(check);
            check.verify("the snapshot of " + snapshot.line());
            upload.finish();
            return new Manifest.File(
                    name,
                    snapshot.slots().toString(),
                    snapshot.keys(),
                    check.size(),
                    check.sha256(),
                    snapshot.version());
        } catch (IOException | RuntimeException e) {
            abandon(e);
            throw new CompletionException(e);
        }
    }

    private void abandon(Exception e) {
        abandon(Store.explain(
                order.folder(), e instanceof CompletionException ? requireNonNullElse(e.getCause(), e) : e));
    }

    /** Makes {@link #run} remove its parts, and fail for this reason. */
    void abandon(String why) {
        failure.compareAndSet(null, why);
        instant.close();
    }
}
