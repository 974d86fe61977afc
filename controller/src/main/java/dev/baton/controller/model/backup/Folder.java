package dev.baton.controller.model.backup;

import static java.util.Objects.requireNonNullElse;
import static java.util.function.Predicate.not;
import static java.util.stream.Collectors.joining;

import dev.baton.acl.Sha256;
import dev.baton.api.S3;
import dev.baton.controller.model.ClusterId;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.Objects;
import java.util.stream.Stream;

/**
 * Where one backup's files are.
 *
 * @param path from the top of the bucket, with no slash at either end
 */
public record Folder(S3 s3, String path) {
    private static final DateTimeFormatter TIME =
            DateTimeFormatter.ofPattern("yyyyMMdd'T'HHmmss'Z'").withZone(ZoneOffset.UTC);

    /** Its name sorts by time, and the uid keeps it from ever being another backup's. */
    public static Folder forNew(S3 s3, ClusterId cluster, Backup backup) {
        String name = TIME.format(backup.created()) + "-" + backup.name() + "-"
                + backup.uid().substring(0, 8);
        return new Folder(s3, join(requireNonNullElse(s3.prefix(), ""), cluster.namespace(), cluster.name(), name));
    }

    /** The folder that a person means, who may have copied its path from status, from a listing or from a URL. */
    public static Folder named(S3 s3, String typed) {
        String prefix = join(requireNonNullElse(s3.prefix(), ""));
        String url = "s3://" + s3.bucket() + "/";
        String text = typed.strip().replaceFirst("(^|/)manifest\\.json$", "");
        if (text.startsWith(url)) {
            return new Folder(s3, join(text.substring(url.length())));
        }
        String path = join(text);
        return new Folder(s3, (path + "/").startsWith(prefix + "/") ? path : join(prefix, path));
    }

    private static String join(String... parts) {
        return Stream.of(parts)
                .flatMap(part -> Stream.of(part.strip().split("/")))
                .filter(not(String::isEmpty))
                .collect(joining("/"));
    }

    public boolean isIn(S3 store) {
        return s3.bucket().equals(store.bucket()) && Objects.equals(s3.endpoint(), store.endpoint());
    }

    public String key(String file) {
        return path.isEmpty() ? file : path + "/" + file;
    }

    /** Changes with anything that decides what is read, or as whom. */
    public String id() {
        return Sha256.hex(s3 + path).substring(0, 10);
    }

    @Override
    public String toString() {
        return "s3://" + s3.bucket() + "/" + path;
    }
}
