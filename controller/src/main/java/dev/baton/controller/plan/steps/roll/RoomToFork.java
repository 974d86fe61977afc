package dev.baton.controller.plan.steps.roll;

import dev.baton.controller.model.Snapshot;
import dev.baton.controller.model.member.Annotation;
import dev.baton.controller.model.member.Member;
import dev.baton.controller.plan.action.Action;
import dev.baton.controller.plan.action.Proposal;
import dev.baton.controller.plan.action.Step;
import dev.baton.controller.plan.query.Forks;
import java.util.Optional;
import java.util.function.Consumer;

/**
 * Gives a primary the spec's larger memory limit in place, if a pod with that limit waits to sync from it and the fork
 * may not fit. Its {@code maxmemory} stays as it is, or a cache would fill the new room.
 */
public record RoomToFork(Snapshot snapshot, Consumer<Proposal> out) implements Step {
    @Override
    public void propose() {
        long wanted = snapshot.desired().revision().serverLimits().memory().orElse(0);
        snapshot.primaries()
                .filter(primary -> Forks.limit(primary) < wanted && Forks.mayNotFit(primary) && isAwaited(primary))
                .filter(primary -> !primary.recorded(Annotation.RESIZED).equals(Optional.of(wanted)))
                .forEach(primary -> out.accept(new Action.RaiseMemory(primary, wanted)));
    }

    private boolean isAwaited(Member primary) {
        return !primary.isStopping()
                && snapshot.shardOf(primary).membersBeside(primary).stream()
                        .anyMatch(it -> it.runs(snapshot.target()) && !it.isDown() && !snapshot.serves(it));
    }
}
