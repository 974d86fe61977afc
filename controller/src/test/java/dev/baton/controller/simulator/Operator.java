package dev.baton.controller.simulator;

import static java.util.function.Predicate.not;

import dev.baton.controller.model.Snapshot;
import dev.baton.controller.model.topology.History;
import dev.baton.controller.plan.Plan;
import dev.baton.controller.plan.Planner;
import dev.baton.controller.plan.action.Action;
import dev.baton.controller.plan.action.Wait;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Runs passes of the real planner. It keeps nothing between them but what a real one writes to status. */
final class Operator {
    private static final class Crash extends RuntimeException {
        Crash() {
            super(null, null, false, false);
        }
    }

    private static final int STEPS_WITHIN_A_PASS = 3;

    private final World world;
    private final Planner planner;
    private final Referee referee;
    private final Runnable step;

    /** How likely each of these is at every chance: a stale read, a lost request or reply, a crash. */
    double flakiness;

    long downUntil;
    List<Wait> status = List.of();
    private int stepsLeft;
    private List<String> lastFailures = List.of();

    Operator(World world, Planner planner, Referee referee, Runnable step) {
        this.world = world;
        this.planner = planner;
        this.referee = referee;
        this.step = step;
    }

    /** Returns the plan, unless the operator is down. */
    Optional<Plan> pass() {
        if (world.now < downUntil) {
            return Optional.empty();
        }
        stepsLeft = STEPS_WITHIN_A_PASS;
        referee.passBegins();
        Observer observer = new Observer(world);
        Acl wantedAcl = observer.wantedAcl();
        Snapshot snapshot = observer.observe(this::meanwhile, flakiness / 4);
        Plan plan = planner.plan(snapshot);
        try {
            List<Wait> waits = new ArrayList<>(plan.waits());
            act(new Actor(world, snapshot, wantedAcl, referee, this::mayCrash), plan, waits);
            writeStatus(snapshot, waits);
        } catch (Crash crash) {
            world.event("baton", "crashes");
            downUntil = world.now + world.between(0, 3000);
        }
        return Optional.of(plan);
    }

    private void act(Actor actor, Plan plan, List<Wait> waits) {
        List<String> failures = new ArrayList<>();
        for (Action action : plan.actions()) {
            meanwhile();
            mayCrash();
            if (world.chance(flakiness / 2)) {
                world.note("baton", action.describe() + ": the request is lost");
                continue;
            }
            try {
                if (!lastFailures.contains(action.describe())) {
                    world.event("baton", action.describe());
                }
                actor.perform(action);
            } catch (Actor.Failed failed) {
                if (!lastFailures.contains(action.describe())) {
                    world.note("baton", "  failed: " + failed.getMessage());
                }
                failures.add(action.describe());
                if (failed.reason.needsPerson()) {
                    waits.add(new Wait(action.shard(), failed.reason, failed.getMessage()));
                }
            }
        }
        lastFailures = failures;
    }

    private void writeStatus(Snapshot snapshot, List<Wait> waits) {
        mayCrash();
        world.kube.lastSeen.clear();
        world.kube.lastSeen.putAll(
                History.of(snapshot, List.copyOf(world.kube.losses)).lastSeen());
        waits.stream()
                .filter(not(status::contains))
                .forEach(wait -> world.note("status", wait.reason().text() + ", " + wait));
        status = waits;
    }

    private void meanwhile() {
        if (stepsLeft > 0 && world.chance(flakiness * 2)) {
            stepsLeft--;
            step.run();
        }
    }

    private void mayCrash() {
        if (world.chance(flakiness / 4)) {
            throw new Crash();
        }
    }
}
