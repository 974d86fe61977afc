package dev.baton.controller.transfer;

import static java.util.Comparator.comparingInt;

import com.fasterxml.jackson.core.JacksonException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.baton.acl.Sha256;
import dev.baton.controller.model.server.Slots;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.regex.Matcher;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import software.amazon.awssdk.services.s3.model.S3Object;

/**
 * The files of the backup in a folder, one for each shard.
 *
 * @param contents differs if any of them does
 */
record Layout(List<File> files, String contents) {
    private static final ObjectMapper JSON = new ObjectMapper();
    private static final String NODES = "nodes.json";
    private static final int MOST_SHARDS = 100;
    private static final int LONGEST_INDEX = 16 << 20;

    /** The slots are empty, and the checksum absent, where the folder does not tell. */
    record File(String name, Slots slots, Optional<String> sha256) {}

    static Layout of(Store store, Optional<String> only) throws IOException {
        SortedMap<String, S3Object> stored = store.list();
        only.ifPresent(name -> stored.keySet().retainAll(Set.of(name)));
        List<String> snapshots =
                stored.keySet().stream().filter(name -> name.endsWith(".rdb")).toList();
        List<File> files = stored.containsKey(Manifest.NAME)
                ? ofManifest(store)
                : stored.containsKey(NODES) ? ofNodes(store, snapshots) : ofNames(snapshots);
        if (files.isEmpty()) {
            throw new IOException(store.folder() + " has no " + only.orElse("manifest.json and no .rdb file")
                    + ". Give the folder of one backup as the path");
        }
        if (files.size() > MOST_SHARDS) {
            throw new IOException(store.folder() + " has " + files.size() + " files, and a cluster at most "
                    + MOST_SHARDS + " shards");
        }
        StringBuilder contents = new StringBuilder();
        for (File file : files) {
            S3Object found = stored.get(file.name());
            if (found == null) {
                throw new IOException(
                        file.name() + " is missing from " + store.folder() + ", so the backup is not whole");
            }
            contents.append(file.name()).append(found.size()).append(found.eTag());
        }
        return new Layout(files, Sha256.hex(contents.toString()).substring(0, 16));
    }

    private static List<File> ofManifest(Store store) throws IOException {
        JsonNode manifest = read(store, Manifest.NAME);
        int format = manifest.path("format").asInt();
        if (format > Manifest.FORMAT) {
            throw new IOException("the backup in " + store.folder() + " has format " + format
                    + ", and this Baton reads up to " + Manifest.FORMAT + ". Upgrade Baton");
        }
        try {
            List<File> files = manifest.path("files")
                    .valueStream()
                    .map(it -> new File(
                            it.path("name").asText(),
                            Slots.parse(it.path("slots").asText()),
                            Optional.of(it.path("sha256").asText())))
                    .toList();
            if (format < 1 || !Slots.union(files.stream().map(File::slots)).equals(Slots.ALL)) {
                throw new IllegalArgumentException("it does not list a format and every slot");
            }
            return files;
        } catch (IllegalArgumentException e) {
            throw unreadable(store, Manifest.NAME, e);
        }
    }

    // As valkey-cli --cluster backup writes it. Each file has its node's id in its name.
    private static List<File> ofNodes(Store store, List<String> snapshots) throws IOException {
        List<File> files = new ArrayList<>();
        try {
            for (JsonNode node : read(store, NODES)) {
                Slots slots = Slots.union(node.path("slots")
                        .valueStream()
                        .map(range ->
                                Slots.range(range.path(0).asInt(), range.path(1).asInt())));
                String id = node.path("name").asText();
                if (!slots.isEmpty()) {
                    files.add(new File(
                            snapshots.stream()
                                    .filter(name -> name.contains(id))
                                    .findFirst()
                                    .orElse("the file of node " + id),
                            slots,
                            Optional.empty()));
                }
            }
        } catch (IllegalArgumentException e) {
            throw unreadable(store, NODES, e);
        }
        files.sort(comparingInt(file -> file.slots().ranges().getFirst().first()));
        return files;
    }

    private static List<File> ofNames(List<String> snapshots) {
        Optional<Integer> counted = snapshots.stream()
                .map(Manifest.FILE::matcher)
                .filter(Matcher::matches)
                .map(name -> Integer.parseInt(name.group(2)))
                .findFirst();
        Stream<String> names = counted.map(
                        count -> IntStream.range(0, count).mapToObj(shard -> Manifest.fileName(shard, count)))
                .orElseGet(snapshots::stream);
        return names.map(name -> new File(name, Slots.NONE, Optional.empty())).toList();
    }

    private static JsonNode read(Store store, String file) throws IOException {
        try (InputStream text = store.read(file)) {
            return JSON.readTree(text.readNBytes(LONGEST_INDEX));
        } catch (JacksonException e) {
            throw unreadable(store, file, new IllegalArgumentException("it is not JSON", e));
        }
    }

    private static IOException unreadable(Store store, String file, IllegalArgumentException e) {
        return new IOException(
                file + " in " + store.folder() + " is damaged (" + e.getMessage()
                        + "). Without it, the .rdb files would be taken for the whole",
                e);
    }
}
