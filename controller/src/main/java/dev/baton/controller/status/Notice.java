package dev.baton.controller.status;

import dev.baton.api.ConditionType;
import dev.baton.api.ValkeyClusterStatus;
import dev.baton.controller.model.Snapshot;
import dev.baton.controller.model.Timings;
import dev.baton.controller.model.member.Member;
import dev.baton.controller.model.member.MemberPod;
import dev.baton.controller.model.server.Server;
import dev.baton.controller.model.topology.Shard;
import dev.baton.controller.plan.action.Action;
import dev.baton.controller.plan.action.Reason;
import dev.baton.controller.plan.action.Wait;
import dev.baton.controller.plan.query.Drain;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * Something that deserves an event.
 *
 * @param subject tells this occurrence from others with the same reason; there is one event for each
 */
record Notice(Type type, String reason, String subject, String message) {
    /** The event's type. */
    enum Type {
        NORMAL,
        WARNING
    }

    static List<Notice> of(Report report) {
        Snapshot snapshot = report.snapshot();
        List<Notice> notices = new ArrayList<>();
        report.outcome().done().forEach(action -> of(action, snapshot).ifPresent(notices::add));
        snapshot.everyMember()
                .filter(member -> handedOverByItself(snapshot.shardOf(member), member))
                .forEach(former -> notices.add(handedOver(snapshot, former, pod(former))));
        snapshot.everyMember().forEach(member -> ofExit(snapshot, member).ifPresent(notices::add));
        for (Wait wait : report.waits()) {
            if (wait.reason() == Reason.PRIMARY_DEFERRED) {
                snapshot.shards()
                        .get(wait.shard().orElseThrow())
                        .primary()
                        .ifPresent(primary -> notices.add(new Notice(
                                Type.NORMAL, wait.reason().text(), pod(primary) + snapshot.target(), wait.toString())));
            }
        }
        return notices;
    }

    private static Optional<Notice> of(Action action, Snapshot snapshot) {
        String shard = "shard " + action.shard().orElse(0) + ": ";
        String message = shard + action.describe();
        return Optional.ofNullable(
                switch (action) {
                    case Action.Restart restart ->
                        new Notice(Type.NORMAL, "Restarting", pod(restart.member()), message);
                    case Action.Retire retire -> new Notice(Type.NORMAL, "Retiring", pod(retire.member()), message);
                    case Action.Annotate count
                    when Drain.begins(count) ->
                        handedOver(
                                snapshot,
                                count.member(),
                                pod(count.member())
                                        + count.member()
                                                .handOver()
                                                .orElseThrow()
                                                .epoch());
                    case Action.DeletePod delete
                    when !delete.member().isRetired() ->
                        new Notice(Type.WARNING, "Replacing", pod(delete.member()), message);
                    case Action.SetFilesAside aside ->
                        new Notice(Type.WARNING, "Replacing", pod(aside.member()), message);
                    case Action.Migrate migrate ->
                        new Notice(
                                Type.NORMAL,
                                "MovingSlots",
                                term(migrate.target()) + term(migrate.member()) + migrate.slots(),
                                message);
                    case Action.Promote promote ->
                        new Notice(Type.WARNING, "Promoting", term(promote.member()) + promote.mode(), message);
                    case Action.RecordLoss loss -> new Notice(Type.WARNING, "DataLost", term(loss.member()), message);
                    default -> null;
                });
    }

    // One that cannot start is in status already, and would be an event at each attempt.
    private static Optional<Notice> ofExit(Snapshot snapshot, Member member) {
        return member.pod()
                .filter(pod -> !pod.exitsAtStart())
                .flatMap(MemberPod::lastExit)
                .filter(exit -> !snapshot.hasPassed(Timings.EXIT_EXPLAINS, exit.at()))
                .map(exit -> new Notice(
                        Type.WARNING,
                        "ServerEnded",
                        pod(member) + exit.at(),
                        "shard " + member.shard() + ": " + Interruptions.describe(member, exit)));
    }

    // A stop script leaves no record. Where an attempt of Baton's is open, the note of its redirects is the notice.
    private static boolean handedOverByItself(Shard shard, Member member) {
        return member.isStopping()
                && member.serverIs(up -> shard.lastSeen().runId().equals(Optional.of(up.runId())))
                && shard.primary().filter(primary -> !primary.is(member)).isPresent()
                && member.handOver()
                        .filter(record -> record.redirects().isEmpty())
                        .isEmpty();
    }

    private static Notice handedOver(Snapshot snapshot, Member former, String subject) {
        String successor =
                snapshot.shardOf(former).primary().map(Member::toString).orElse("a replica");
        return new Notice(
                Type.NORMAL,
                "HandedOver",
                subject,
                "shard " + former.shard() + ": " + former + " handed over to " + successor);
    }

    static Notice of(Failover failover) {
        Member primary = failover.primary();
        return new Notice(
                Type.WARNING,
                "FailedOver",
                term(primary),
                "shard " + primary.shard() + ": " + primary
                        + " has become the primary without a hand-over from Baton. Writes that it had not received are lost");
    }

    /** A warning each time that the cluster stalls, or stalls for another reason. */
    static Optional<Notice> ofStall(ValkeyClusterStatus status) {
        return status.condition(ConditionType.STALLED)
                .filter(stalled -> stalled.getStatus().equals("True"))
                .map(stalled -> new Notice(
                        Type.WARNING,
                        stalled.getReason(),
                        stalled.getLastTransitionTime() + stalled.getObservedGeneration(),
                        stalled.getMessage()));
    }

    private static String pod(Member member) {
        return member.pod().map(MemberPod::uid).orElse(member.toString());
    }

    private static String term(Member member) {
        Server.Up server = member.answer();
        return server.runId() + server.self().epoch();
    }
}
