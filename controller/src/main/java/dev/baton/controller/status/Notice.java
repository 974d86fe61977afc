package dev.baton.controller.status;

import dev.baton.api.ConditionType;
import dev.baton.api.ValkeyClusterStatus;
import dev.baton.controller.model.Snapshot;
import dev.baton.controller.model.Timings;
import dev.baton.controller.model.member.HandOverRecord;
import dev.baton.controller.model.member.Member;
import dev.baton.controller.model.member.MemberPod;
import dev.baton.controller.model.server.Server;
import dev.baton.controller.model.topology.Shard;
import dev.baton.controller.plan.action.Action;
import dev.baton.controller.plan.action.Action.DeletePod;
import dev.baton.controller.plan.action.Action.Migrate;
import dev.baton.controller.plan.action.Action.Promote;
import dev.baton.controller.plan.action.Action.RecordLoss;
import dev.baton.controller.plan.action.Action.RecordRedirects;
import dev.baton.controller.plan.action.Action.Restart;
import dev.baton.controller.plan.action.Action.Retire;
import dev.baton.controller.plan.action.Action.SetFilesAside;
import dev.baton.controller.plan.action.Reason;
import dev.baton.controller.plan.action.Wait;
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
                                Type.NORMAL,
                                wait.reason().text(),
                                pod(primary) + snapshot.revisions().target(),
                                wait.toString())));
            }
        }
        return notices;
    }

    private static Optional<Notice> of(Action action, Snapshot snapshot) {
        String shard = "shard " + action.shard().orElse(0) + ": ";
        String message = shard + action.describe();
        return Optional.ofNullable(
                switch (action) {
                    case Restart restart -> new Notice(Type.NORMAL, "Restarting", pod(restart.member()), message);
                    case Retire retire -> new Notice(Type.NORMAL, "Retiring", pod(retire.member()), message);
                    case RecordRedirects(Member former, HandOverRecord record) ->
                        handedOver(snapshot, former, pod(former) + record.epoch());
                    case DeletePod delete
                    when !delete.member().isRetired() ->
                        new Notice(Type.WARNING, "Replacing", pod(delete.member()), message);
                    case SetFilesAside aside -> new Notice(Type.WARNING, "Replacing", pod(aside.member()), message);
                    case Migrate migrate ->
                        new Notice(
                                Type.NORMAL,
                                "MovingSlots",
                                term(migrate.target()) + term(migrate.member()) + migrate.slots(),
                                message);
                    case Promote promote ->
                        new Notice(Type.WARNING, "Promoting", term(promote.member()) + promote.mode(), message);
                    case RecordLoss loss -> new Notice(Type.WARNING, "DataLost", term(loss.member()), message);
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
                        "shard " + member.id().shard() + ": " + Interruptions.describe(member, exit)));
    }

    // A stop script leaves no record. Where an attempt of Baton's is open, the note of its redirects is the notice.
    private static boolean handedOverByItself(Shard shard, Member member) {
        return member.isStopping()
                && member.serverIs(up ->
                        shard.lastSeen().runId().equals(Optional.of(up.vitals().runId())))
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
                "shard " + former.id().shard() + ": " + former + " handed over to " + successor);
    }

    static Notice of(Failover failover) {
        Member primary = failover.primary();
        return new Notice(
                Type.WARNING,
                "FailedOver",
                term(primary),
                "shard " + primary.id().shard() + ": " + primary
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
        Server.Up server = member.up().orElseThrow();
        return server.vitals().runId() + server.self().epoch();
    }
}
