package dev.baton.controller.status;

import dev.baton.api.ConditionType;
import dev.baton.api.ValkeyCluster;
import dev.baton.api.ValkeyClusterStatus;
import dev.baton.controller.model.Snapshot;
import dev.baton.controller.model.member.Member;
import dev.baton.controller.model.member.MemberVolume;
import dev.baton.controller.model.server.Server;
import dev.baton.controller.model.server.Slots;
import dev.baton.controller.model.topology.Shard;
import dev.baton.controller.plan.action.Action;
import dev.baton.controller.plan.action.Action.RecordLoss;
import dev.baton.controller.plan.action.Reason;
import dev.baton.controller.plan.action.Wait;
import io.fabric8.kubernetes.api.model.Condition;
import io.fabric8.kubernetes.api.model.ConditionBuilder;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;

/** A resource's next status, from its last one and what a pass found. */
public final class Statuses {
    private static final int LOSSES_KEPT = 100;

    private Statuses() {}

    public static ValkeyClusterStatus of(ValkeyCluster resource, Report pass) {
        Report report = standingRefusal(resource, pass).map(pass::with).orElse(pass);
        Snapshot snapshot = report.snapshot();
        String target = snapshot.target();

        Optional<ValkeyClusterStatus.Roll> roll = RollProgress.of(resource, report);
        OptionalLong volumeBytes = snapshot.members()
                .flatMap(member -> member.volume().stream())
                .mapToLong(MemberVolume::requestedBytes)
                .max();
        long updated = snapshot.members()
                .filter(member -> member.runs(target) && snapshot.serves(member))
                .count();
        return new ValkeyClusterStatus(
                resource.getMetadata().getGeneration(),
                conditions(resource, Conditions.of(report, roll), snapshot.now()),
                target,
                updated + "/" + snapshot.members().count(),
                shards(snapshot, resource.getStatus().shards()),
                losses(report),
                Interruptions.of(resource.getStatus(), snapshot),
                volumeBytes.isPresent() ? size(volumeBytes.getAsLong()) : null,
                roll.orElse(null));
    }

    /** What status says of each shard, which the next pass reads as where the slots were last seen. */
    public static List<ValkeyClusterStatus.Shard> shards(Snapshot snapshot, List<ValkeyClusterStatus.Shard> last) {
        Slots unowned = snapshot.unownedSlots();
        Slots owned = Slots.ALL.minus(unowned);
        return snapshot.shards().stream()
                .map(shard -> shard(shard, unowned, owned, last))
                .filter(shard -> shard.index() < snapshot.desired().shards()
                        || !shard.slots().isEmpty())
                .toList();
    }

    public static ValkeyClusterStatus nothingAccepted(ValkeyCluster resource, String specError, Instant now) {
        ValkeyClusterStatus last = resource.getStatus();
        return new ValkeyClusterStatus(
                resource.getMetadata().getGeneration(),
                conditions(resource, Conditions.nothingAccepted(specError), now),
                last.revision(),
                last.updated(),
                last.shards(),
                last.dataLosses(),
                last.interruptions(),
                last.volumeSize(),
                last.roll());
    }

    // A refusal is found only by asking. On a pass where a rule holds the restart back, the last answer still stands.
    private static Optional<Wait> standingRefusal(ValkeyCluster resource, Report report) {
        boolean heldBack = report.plan().actions().isEmpty()
                && report.stalls().isEmpty()
                && report.plan().waits().stream().anyMatch(wait -> wait.reason() == Reason.HELD_BY_RULE);
        return resource.getStatus()
                .condition(ConditionType.STALLED)
                .filter(last -> heldBack
                        && last.getReason().equals(Reason.ADMISSION_REFUSED.text())
                        && last.getObservedGeneration()
                                .equals(resource.getMetadata().getGeneration()))
                .map(last -> Reason.ADMISSION_REFUSED.inCluster(last.getMessage()));
    }

    private static List<Condition> conditions(ValkeyCluster resource, List<Conditions.Verdict> verdicts, Instant now) {
        return verdicts.stream()
                .map(verdict -> {
                    String status = verdict.holds() ? "True" : "False";
                    return new ConditionBuilder()
                            .withType(verdict.type().text())
                            .withStatus(status)
                            .withReason(verdict.reason())
                            .withMessage(verdict.message())
                            .withObservedGeneration(resource.getMetadata().getGeneration())
                            .withLastTransitionTime(resource.getStatus()
                                    .condition(verdict.type())
                                    .filter(last -> last.getStatus().equals(status))
                                    .map(Condition::getLastTransitionTime)
                                    .orElse(seconds(now)))
                            .build();
                })
                .toList();
    }

    // Slots that nobody owns stay listed where they were, and a run id stays until another server takes over. That is
    // how a later pass knows where their keys are, and whether those have been lost.
    private static ValkeyClusterStatus.Shard shard(
            Shard shard, Slots unowned, Slots owned, List<ValkeyClusterStatus.Shard> last) {
        Optional<Member> primary = shard.primary();
        return new ValkeyClusterStatus.Shard(
                shard.index(),
                (primary.isPresent()
                                ? shard.slots().plus(shard.lastSeen().slots().within(unowned))
                                : shard.lastSeen().slots().minus(owned.minus(shard.slots())))
                        .toString(),
                primary.map(Member::toString).orElse(null),
                primary.flatMap(Member::up)
                        .map(up -> up.runId())
                        .or(() -> shard.lastSeen().runId().filter(id -> !shard.vacant()))
                        .orElse(null),
                primary.flatMap(Member::up)
                        .map(Server.Up::id)
                        .or(() -> last.stream()
                                .filter(was -> was.index() == shard.index() && !shard.vacant())
                                .findFirst()
                                .map(ValkeyClusterStatus.Shard::nodeId))
                        .orElse(null),
                shard.members().stream()
                        .filter(member -> member.serverIs(Server.Up::isReplica) && shard.serves(member))
                        .map(Member::toString)
                        .toList());
    }

    private static List<ValkeyClusterStatus.DataLoss> losses(Report report) {
        List<ValkeyClusterStatus.DataLoss> losses =
                new ArrayList<>(report.snapshot().losses());
        for (Action action : report.outcome().done()) {
            if (action instanceof RecordLoss(Member heir, Slots slots)) {
                losses.add(new ValkeyClusterStatus.DataLoss(
                        seconds(report.snapshot().now()),
                        heir.shard(),
                        slots.toString(),
                        slots.size(),
                        heir.answer().runId()));
            }
        }
        return losses.subList(Math.max(0, losses.size() - LOSSES_KEPT), losses.size());
    }

    private static String size(long bytes) {
        long amount = bytes;
        String unit = "";
        for (String larger : List.of("Ki", "Mi", "Gi", "Ti")) {
            if (amount % 1024 == 0) {
                amount /= 1024;
                unit = larger;
            }
        }
        return amount + unit;
    }

    static String seconds(Instant time) {
        return time.truncatedTo(ChronoUnit.SECONDS).toString();
    }
}
