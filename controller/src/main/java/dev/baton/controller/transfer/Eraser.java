package dev.baton.controller.transfer;

import dev.baton.controller.model.backup.JobResult;
import dev.baton.controller.model.backup.Order;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import software.amazon.awssdk.core.exception.SdkException;
import software.amazon.awssdk.services.s3.model.MultipartUpload;
import software.amazon.awssdk.services.s3.model.NoSuchBucketException;

/** Removes from one backup's folder the files that Baton writes there, and no others. */
final class Eraser {
    private Eraser() {}

    static JobResult run(Order.Erase order, Store store) throws IOException {
        try {
            if (order.newer() != null) {
                checkWhole(new Store(store.client(), order.newer()));
                erase(store);
            } else if (!store.list().containsKey(Manifest.NAME)) {
                // With one, its Job succeeded and only the word of that was lost.
                erase(store);
            }
        } catch (NoSuchBucketException e) {
            // The files have gone with it.
        }
        return JobResult.DONE;
    }

    private static void checkWhole(Store newest) throws IOException {
        try {
            Layout.of(newest, Optional.empty());
        } catch (IOException e) {
            throw new IOException(
                    "the newest backup is not whole, so this one stays until there is another: " + e.getMessage(), e);
        }
    }

    /** Whether that worked. If not, the operator sends a Job of its own later. */
    static boolean tryToErase(Store store) {
        try {
            erase(store);
            return true;
        } catch (SdkException e) {
            return false;
        }
    }

    private static void erase(Store store) {
        Set<String> files = store.list().keySet();
        if (files.contains(Manifest.NAME)) {
            store.delete(Manifest.NAME);
        }
        String prefix = store.folder().key("");
        List<MultipartUpload> begun = store
                .client()
                .listMultipartUploadsPaginator(it -> it.bucket(store.bucket()).prefix(prefix))
                .uploads()
                .stream()
                .toList();
        for (MultipartUpload upload : begun) {
            if (upload.key().startsWith(prefix)
                    && Manifest.FILE
                            .matcher(upload.key().substring(prefix.length()))
                            .matches()) {
                store.client()
                        .abortMultipartUpload(it ->
                                it.bucket(store.bucket()).key(upload.key()).uploadId(upload.uploadId()));
            }
        }
        files.stream().filter(Manifest.FILE.asMatchPredicate()).forEach(store::delete);
    }
}
