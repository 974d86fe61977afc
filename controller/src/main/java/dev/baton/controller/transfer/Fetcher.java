package dev.baton.controller.transfer;

import static java.util.function.Predicate.not;

import dev.baton.controller.model.backup.Folder;
import dev.baton.controller.model.backup.JobResult;
import dev.baton.controller.model.backup.Order;
import dev.baton.controller.model.server.Slots;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.Comparator;
import java.util.Optional;
import java.util.stream.Stream;

/** Puts one file of a backup where a new member's server will load it. */
final class Fetcher {
    // They only say where empty slots should go, and a termination message is short.
    private static final int MOST_RANGES = 250;

    private Fetcher() {}

    static JobResult run(Order.Fetch order, Store given, Path data) throws IOException {
        String path = order.folder().path();
        int slash = path.lastIndexOf('/');
        Optional<String> only = Optional.of(path.substring(slash + 1)).filter(name -> name.endsWith(".rdb"));
        Store store = only.isEmpty()
                ? given
                : new Store(given.client(), new Folder(order.folder().s3(), path.substring(0, Math.max(0, slash))));
        Layout layout = Layout.of(store, only);
        if (order.file() >= layout.files().size()) {
            throw new IOException("the files in " + store.folder() + " have changed during the restore");
        }
        Layout.File file = layout.files().get(order.file());
        empty(data);
        download(store, file, data.resolve("fetched.rdb"));
        Files.move(data.resolve("fetched.rdb"), data.resolve("dump.rdb"), StandardCopyOption.ATOMIC_MOVE);
        Slots slots =
                new Slots(file.slots().ranges().stream().limit(MOST_RANGES).toList());
        return JobResult.of(new JobResult.Fetched(layout.files().size(), layout.contents(), slots.toString()));
    }

    // An earlier attempt's server may have left its map here.
    private static void empty(Path data) throws IOException {
        if (Files.exists(data.resolve("volume-tag"))) {
            throw new IOException(
                    "a server has served from this volume, so Baton leaves it as it is. Restore under another name");
        }
        try (Stream<Path> entries = Files.list(data)) {
            for (Path entry : entries.filter(it -> !it.endsWith("lost+found")).toList()) {
                try (Stream<Path> tree = Files.walk(entry)) {
                    for (Path inner : tree.sorted(Comparator.reverseOrder()).toList()) {
                        Files.delete(inner);
                    }
                }
            }
        }
    }

    private static void download(Store store, Layout.File file, Path target) throws IOException {
        String name = file.name() + " in " + store.folder();
        RdbCheck check;
        try (InputStream in = store.read(file.name());
                java.io.FileOutputStream out = new java.io.FileOutputStream(target.toFile())) {
            check = new RdbCheck(out);
            in.transferTo(check);
            out.getFD().sync();
        } catch (IOException e) {
            boolean full = String.valueOf(e.getMessage()).contains("No space left");
            throw new IOException(
                    full
                            ? name
                                    + " does not fit the data directory. Raise persistence.size, or use a node with more disk"
                            : "fetching " + name + " broke off (" + e.getMessage() + ")",
                    e);
        }
        check.verify(name);
        if (file.sha256().filter(not(check.sha256()::equals)).isPresent()) {
            throw new IOException(name + " is not the file that was stored: it does not match the manifest's checksum");
        }
    }
}
