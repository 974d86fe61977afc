package dev.baton.controller.plan.query;

import dev.baton.controller.model.Snapshot;
import dev.baton.controller.model.member.Member;
import dev.baton.controller.model.server.Server;
import dev.baton.controller.plan.action.Reason;
import dev.baton.controller.plan.action.Wait;
import java.util.Optional;

/** Servers that cannot write to their disk. A primary then refuses writes, so it hands over to a replica that can. */
public final class Disks {
    private Disks() {}

    public static boolean isFailing(Snapshot snapshot, Member member) {
        return member.serverIs(up -> switch (up.usage().disk()) {
            case FINE, REWRITING_APPEND_ONLY_FILE -> false;
            case APPEND_ONLY_FILE_FAILED -> true;
            // With no save points, a snapshot that someone asked for has failed, and nothing follows from that.
            case SNAPSHOT_FAILED ->
                member.podIs(pod -> snapshot.settingsOf(pod)
                        .takesSnapshots(snapshot.desired().revision()));
        });
    }

    public static Optional<Wait> failure(Snapshot snapshot, Member member) {
        if (!isFailing(snapshot, member)) {
            return Optional.empty();
        }
        String file = member.serverIs(up -> up.usage().disk() == Server.Disk.SNAPSHOT_FAILED)
                ? "snapshot"
                : "append-only file";
        String disk = member.volume().isPresent()
                ? "the volume " + member
                : "node " + member.pod().orElseThrow().location().node();
        return Optional.of(Reason.DISK_FAILING.at(
                member,
                "%s cannot write its %s to the disk of %s. Its log says why: make room there, or mend the disk"
                                .formatted(member, file, disk)
                        + Forks.shortage(member)
                                .map(". If it says signal 9, "::concat)
                                .orElse("")));
    }
}
