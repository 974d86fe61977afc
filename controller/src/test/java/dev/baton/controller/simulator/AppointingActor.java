package dev.baton.controller.simulator;

import dev.baton.controller.model.Snapshot;
import dev.baton.controller.model.Timings;
import dev.baton.controller.model.member.Annotation;
import dev.baton.controller.model.member.Appointment;
import dev.baton.controller.model.member.Member;
import dev.baton.controller.model.member.RoleLabel;
import dev.baton.controller.model.server.Replication;
import dev.baton.controller.model.topology.Appointments;
import dev.baton.controller.model.topology.Shard;
import dev.baton.controller.plan.action.Action;
import java.util.List;

/** The part of {@link Actor} that gives roles in mode Replication, call by call as {@code AppointedRoles} does. */
record AppointingActor(World world, Snapshot snapshot, Actor actor, Referee referee, Runnable betweenCalls) {

    private static final int SMALL_BACKLOG = 8;

    /** Returns whether the action is one of those. */
    boolean perform(Action action) {
        switch (action) {
            case Action.Replicate it -> replicate(it.member(), it.primary());
            case Action.AssignSlots it -> promote(it.member());
            case Action.Promote it -> promote(it.member());
            case Action.Release it -> promote(it.member());
            case Action.HandOver it -> handOver(it);
            case Action.CallOffHandOver it -> {
                actor.server(it.member()).pausedUntil = 0;
                betweenCalls.run();
                actor.annotate(it.member(), Annotation.HAND_OVER.to(it.attempt()));
            }
            case Action.LiftFence it -> actor.server(it.member()).fenced = false;
            case Action.LetGo it -> {
                actor.server(it.member()).pausedUntil = 0;
                actor.server(it.member()).hasClients &= !it.closes();
                betweenCalls.run();
                actor.annotate(it.member(), Annotation.LET_GO.to(it.refused()));
            }
            default -> {
                return false;
            }
        }
        return true;
    }

    private void replicate(Member member, Member primary) {
        Valkey source = actor.server(primary);
        actor.annotate(member, Annotation.FOLLOWED.to(primary.answer().self().epoch()));
        betweenCalls.run();
        Valkey valkey = actor.server(member);
        referee.beforeFollowing(valkey);
        if (member.appointment().isPresent() && !member.isLabelled(RoleLabel.REPLICA)) {
            valkey.hasClients = false;
            betweenCalls.run();
        }
        referee.beforeReplicating(valkey);
        world.unclustered.follow(valkey, source);
        betweenCalls.run();
        valkey.pausedUntil = 0;
    }

    private void promote(Member member) {
        if (member.isLabelled(RoleLabel.PRIMARY)) {
            actor.annotate(member, Annotation.ROLE.removed());
            betweenCalls.run();
        }
        Valkey valkey = actor.server(member);
        referee.beforeAppointing(valkey, member.held().isPresent());
        world.unclustered.followNoOne(valkey);
        betweenCalls.run();
        appoint(member, valkey);
        betweenCalls.run();
        valkey.pausedUntil = 0;
    }

    private void appoint(Member member, Valkey valkey) {
        Shard shard = snapshot.shardOf(member);
        Appointment appointment = Appointments.next(shard, member, valkey.runId, valkey.history, List.of());
        actor.annotate(member, Annotation.SERVES_SINCE.removed());
        betweenCalls.run();
        actor.annotate(member, Annotation.APPOINTED.to(appointment));
        world.unclustered.appointed(valkey);
        betweenCalls.run();
        if (member.volume().isPresent()) {
            actor.annotate(member, Annotation.VOLUME_APPOINTED.to(appointment));
            betweenCalls.run();
        }
        actor.annotate(member, Annotation.POD_APPOINTED.to(appointment));
        betweenCalls.run();
        actor.annotate(member, Annotation.ROLE.to(RoleLabel.PRIMARY));
        betweenCalls.run();
        shard.all().stream()
                .filter(other -> !other.is(member) && other.isLabelled(RoleLabel.PRIMARY))
                .forEach(former -> actor.annotate(former, Annotation.ROLE.removed()));
    }

    private void handOver(Action.HandOver handOver) {
        actor.annotate(handOver.member(), Annotation.HAND_OVER.to(handOver.attempt()));
        betweenCalls.run();
        Valkey primary = actor.server(handOver.member());
        Valkey replica = actor.server(handOver.replica());
        Runnable onFailure = referee.beforeHandingOver(primary.pod, replica);
        primary.pausedUntil = world.now + Timings.PRIMARY_PAUSES.toMillis();
        betweenCalls.run();
        if (replica.source != primary
                || replica.link != Replication.Link.UP
                || primary.writes.offset() - replica.writes.offset() > SMALL_BACKLOG) {
            primary.pausedUntil = 0;
            onFailure.run();
            betweenCalls.run();
            actor.annotate(
                    handOver.member(),
                    Annotation.HAND_OVER.to(handOver.attempt().withError("it did not catch up")));
            throw new Actor.Failed("it did not catch up");
        }
        replica.writes = primary.writes;
        primary.pausedUntil = Long.MAX_VALUE;
        betweenCalls.run();
        replica.pausedUntil = 0;
        world.unclustered.followNoOne(replica);
        betweenCalls.run();
        appoint(handOver.replica(), replica);
    }
}
