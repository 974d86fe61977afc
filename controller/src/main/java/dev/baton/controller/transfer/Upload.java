package dev.baton.controller.transfer;

import dev.baton.controller.model.Timings;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.DigestOutputStream;
import java.security.MessageDigest;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import software.amazon.awssdk.core.sync.RequestBody;
import software.amazon.awssdk.services.s3.model.CompletedPart;

/**
 * One file on its way to the store. A part is gathered on disk while the one before it is sent, so memory grows neither
 * with the data nor with the count of shards. The store checks each part against its MD5.
 */
final class Upload extends OutputStream {
    private static final long FIRST_PARTS = 8 << 20;
    // A file may have 10,000 parts, and its size is not known in advance.
    private static final int PARTS_OF_ONE_SIZE = 1000;
    private static final Executor SENDERS = task -> Thread.ofPlatform().daemon().start(task);

    private final Store store;
    private final String key;
    private final String id;
    private final List<CompletedPart> parts = new ArrayList<>();
    private CompletableFuture<Optional<CompletedPart>> sending = CompletableFuture.completedFuture(Optional.empty());
    private Part part = new Part(1);
    private long size;

    private static final class Part {
        final int number;
        final Path file = Files.createTempFile("part", "");
        final MessageDigest md5 = RdbCheck.digest("MD5");
        final OutputStream out = new DigestOutputStream(Files.newOutputStream(file), md5);
        long size;

        Part(int number) throws IOException {
            this.number = number;
        }
    }

    Upload(Store store, String file) throws IOException {
        this.store = store;
        key = store.folder().key(file);
        id = store.client()
                .createMultipartUpload(it -> it.bucket(store.bucket()).key(key))
                .uploadId();
    }

    @Override
    public void write(int value) throws IOException {
        write(new byte[] {(byte) value}, 0, 1);
    }

    @Override
    public void write(byte[] bytes, int offset, int count) throws IOException {
        if (count > 0 && part.size >= FIRST_PARTS << (part.number / PARTS_OF_ONE_SIZE)) {
            send(part);
            part = new Part(part.number + 1);
        }
        part.out.write(bytes, offset, count);
        part.size += count;
        size += count;
    }

    private void send(Part full) throws IOException {
        full.out.close();
        sending.join().ifPresent(parts::add);
        String md5 = Base64.getEncoder().encodeToString(full.md5.digest());
        sending = CompletableFuture.supplyAsync(
                () -> {
                    String tag = store.client()
                            .uploadPart(
                                    it -> it.bucket(store.bucket())
                                            .key(key)
                                            .uploadId(id)
                                            .partNumber(full.number)
                                            .contentMD5(md5)
                                            // A write to a store that has vanished would wait for as long as TCP does.
                                            .overrideConfiguration(
                                                    call -> call.apiCallAttemptTimeout(Timings.TRANSFER_SILENCE)),
                                    RequestBody.fromFile(full.file))
                            .eTag();
                    full.file.toFile().delete();
                    return Optional.of(CompletedPart.builder()
                            .partNumber(full.number)
                            .eTag(tag)
                            .build());
                },
                SENDERS);
    }

    /** Makes the file exist. */
    void finish() throws IOException {
        send(part);
        sending.join().ifPresent(parts::add);
        store.client()
                .completeMultipartUpload(
                        it -> it.bucket(store.bucket()).key(key).uploadId(id).multipartUpload(all -> all.parts(parts)));
        long stored = store.client()
                .headObject(it -> it.bucket(store.bucket()).key(key))
                .contentLength();
        if (stored != size) {
            throw new IOException("the store has " + stored + " bytes of " + key + ", and was sent " + size);
        }
    }

    /** Waits until nothing is on its way, since a part that arrived after the upload was aborted would stay. */
    @Override
    public void close() throws IOException {
        part.out.close();
        sending.exceptionally(failure -> Optional.empty()).join();
        Files.deleteIfExists(part.file);
    }
}
