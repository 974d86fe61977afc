package dev.baton.controller.kube;

import static java.util.Objects.requireNonNullElse;

import dev.baton.api.ConditionType;
import dev.baton.api.ValkeyBackupStatus;
import dev.baton.controller.model.backup.Backup;
import dev.baton.controller.model.backup.Folder;
import io.fabric8.kubernetes.api.model.Condition;
import io.fabric8.kubernetes.client.utils.KubernetesSerialization;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** A backup's progress, to and from its status. */
public final class BackupStatuses {
    private BackupStatuses() {}

    public static Backup.Progress read(ValkeyBackupStatus status) {
        Optional<Folder> folder = status.s3() == null || status.path() == null
                ? Optional.empty()
                : Optional.of(new Folder(status.s3(), status.path()));
        Optional<Backup.Contents> contents = Optional.ofNullable(status.time())
                .map(time -> new Backup.Contents(
                        Instant.parse(time),
                        requireNonNullElse(status.bytes(), 0L),
                        requireNonNullElse(status.keys(), 0L)));
        return new Backup.Progress(
                status.phase(),
                status.condition(ConditionType.READY).map(Condition::getMessage).orElse(""),
                folder,
                contents,
                status.leftovers());
    }

    /** When it entered its phase. Each phase but the first begins with a condition turning true. */
    public static Optional<Instant> since(ValkeyBackupStatus status) {
        return status.conditions().stream()
                .filter(it -> it.getStatus().equals("True"))
                .map(it -> Instant.parse(it.getLastTransitionTime()))
                .findFirst();
    }

    public static ValkeyBackupStatus of(Backup.Progress progress, Instant since) {
        return switch (progress.phase()) {
            case WAITING -> of(progress, ConditionType.PROGRESSING, "Waiting", since);
            case RUNNING -> of(progress, ConditionType.PROGRESSING, "Running", since);
            case PRUNING -> of(progress, ConditionType.PROGRESSING, "Pruning", since);
            case COMPLETE -> of(progress, ConditionType.READY, "Complete", since);
            case FAILED -> of(progress, ConditionType.STALLED, "Failed", since);
        };
    }

    /** Exactly one condition is true. The spec cannot change, so there is only one generation. */
    public static ValkeyBackupStatus of(Backup.Progress progress, ConditionType state, String reason, Instant since) {
        String time = since.truncatedTo(ChronoUnit.SECONDS).toString();
        List<Condition> conditions = Stream.of(ConditionType.READY, ConditionType.PROGRESSING, ConditionType.STALLED)
                .map(type -> new Condition(
                        time,
                        type == state || type == ConditionType.READY ? progress.message() : "",
                        1L,
                        reason,
                        type == state ? "True" : "False",
                        type.text()))
                .toList();
        Optional<Backup.Contents> contents = progress.contents();
        return new ValkeyBackupStatus(
                1,
                conditions,
                progress.phase(),
                progress.folder().map(Folder::s3).orElse(null),
                progress.folder().map(Folder::path).orElse(null),
                contents.map(it -> it.time().toString()).orElse(null),
                contents.map(it -> size(it.bytes())).orElse(null),
                contents.map(Backup.Contents::bytes).orElse(null),
                contents.map(Backup.Contents::keys).orElse(null),
                progress.leftovers());
    }

    private static String size(long bytes) {
        int unit = Math.min(4, (63 - Long.numberOfLeadingZeros(bytes | 1)) / 10);
        return unit == 0
                ? String.valueOf(bytes)
                : String.format(Locale.ROOT, "%.1f%si", bytes / Math.pow(1024, unit), "KMGT".charAt(unit - 1));
    }

    /** A JSON patch that fails on any other backup of the same name. */
    public static String patch(String uid, ValkeyBackupStatus status) {
        return new KubernetesSerialization()
                .asJson(List.of(
                        Map.of("op", "test", "path", "/metadata/uid", "value", uid),
                        Map.of("op", "add", "path", "/status", "value", status)));
    }
}
