package dev.baton.controller.plan.steps.roll;

import dev.baton.controller.model.Snapshot;
import dev.baton.controller.model.member.Annotation;
import dev.baton.controller.plan.action.Action;
import dev.baton.controller.plan.action.Proposal;
import dev.baton.controller.plan.action.Step;
import dev.baton.controller.plan.query.Forks;
import java.util.Optional;
import java.util.function.Consumer;

/**
 * Gives a primary the spec's larger memory limit at once, if it may lack the room to fork. The roll that brings that
 * limit begins with a sync from it. Its {@code maxmemory} stays as it is, or a cache would fill the new room.
 */
public record RoomToFork(Snapshot snapshot, Consumer<Proposal> out) implements Step {
    @Override
    public void propose() {
        long wanted = snapshot.desired().revision().serverLimits().memory().orElse(0);
        snapshot.primaries()
                .filter(primary -> Forks.mayNotFit(primary) && Forks.limit(primary) < wanted && !primary.isStopping())
                .filter(primary -> !primary.recorded(Annotation.RESIZED).equals(Optional.of(wanted)))
                .forEach(primary -> out.accept(new Action.RaiseMemory(primary, wanted)));
    }
}
