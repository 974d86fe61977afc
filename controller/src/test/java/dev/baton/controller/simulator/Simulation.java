package dev.baton.controller.simulator;

import dev.baton.controller.plan.Plan;
import dev.baton.controller.plan.Planner;
import dev.baton.controller.plan.action.Action;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * One seed's story: a cluster forms, goes through a storm of edits and faults, must converge, and must then rest.
 *
 * <p>Each seed draws only a few kinds of fault. That meets rare pairs far more often than drawing from all of them.
 */
final class Simulation {
    /** How a seed ended, and everything that led there. */
    record Outcome(Optional<Violation> violation, List<String> trace) {}

    private static final int STEPS_TO_CONVERGE = 1500;
    private static final int STEPS_AT_REST = 8;
    private static final long AFTERMATH = 5000;

    final World world;
    private final Referee referee;
    private final Operator operator;
    private final Faults faults;
    private final Person person;
    private final List<Fault> kinds = new ArrayList<>();
    private double faultRate;
    private double editRate;
    private long watchedUntil;

    Simulation(long seed, Planner planner) {
        world = new World(seed);
        referee = new Referee(world);
        operator = new Operator(world, planner, referee, this::step);
        faults = new Faults(world, operator);
        person = new Person(world);
    }

    /** Plays one seed. With no kinds of fault given, the seed chooses them. */
    static Outcome run(long seed, Planner planner, Fault... only) {
        Simulation simulation = new Simulation(seed, planner);
        simulation.kinds.addAll(List.of(only));
        try {
            simulation.play();
            return new Outcome(Optional.empty(), simulation.world.trace());
        } catch (Violation violation) {
            simulation.world.note("VIOLATION", violation.getMessage());
            return new Outcome(Optional.of(violation), simulation.world.trace());
        } catch (RuntimeException bug) {
            throw new IllegalStateException("seed " + seed + " threw", bug);
        }
    }

    private void play() {
        world.event("edit", world.spec.toString());
        if (world.chance(0.85)) {
            converge();
        }
        storm();
        converge();
        rest();
    }

    private void storm() {
        world.stormy = true;
        for (int i = kinds.isEmpty() ? world.between(1, 4) : 0; i > 0; i--) {
            kinds.add(world.oneOf(List.of(Fault.values())));
        }
        faultRate = world.oneOf(List.of(0.0, 0.03, 0.1, 0.25));
        editRate = world.oneOf(List.of(0.0, 0.03, 0.08));
        operator.flakiness = world.oneOf(List.of(0.0, 0.03, 0.1));
        if (faultRate == 0 || world.chance(0.6)) {
            world.spec.edit();
        }
        for (int i = world.between(10, 70); i > 0; i--) {
            turn();
        }
        faultRate = 0;
        editRate = 0;
        world.stormy = false;
        operator.flakiness = 0;
        watchedUntil = world.now + AFTERMATH;
        world.note("simulator", "the storm is over");
    }

    void converge() {
        Optional<Plan> plan = Optional.empty();
        for (int i = 0; i < STEPS_TO_CONVERGE; i++) {
            // Planning takes most of a run, and once the faults are well past, a pass that only waits finds little.
            if (world.now > watchedUntil
                    && plan.filter(it -> it.actions().isEmpty()).isPresent()) {
                step();
                step();
                step();
            }
            plan = turn();
            if (plan.filter(Simulation::isEmpty).isPresent()
                    && isCalm()
                    && Health.flaw(world).isEmpty()) {
                world.note("simulator", "converged");
                return;
            }
        }
        throw new Violation(
                Violation.Kind.DID_NOT_CONVERGE,
                Health.flaw(world).orElse("the cluster is healthy") + "; "
                        + plan.map(Simulation::describe).orElse(""));
    }

    private boolean isCalm() {
        return !world.hasTimers() && world.running.stream().allMatch(valkey -> valkey.calledUntil <= world.now);
    }

    private void rest() {
        for (int i = 0; i < STEPS_AT_REST; i++) {
            Plan plan = turn().orElseThrow();
            if (!isEmpty(plan)) {
                throw new Violation(Violation.Kind.DID_NOT_REST, describe(plan));
            }
        }
    }

    private Optional<Plan> turn() {
        step();
        Optional<Plan> plan = operator.pass();
        person.read(operator.status);
        return plan;
    }

    private void step() {
        world.tick();
        if (world.chance(faultRate)) {
            faults.inject(world.oneOf(kinds));
        }
        if (world.chance(editRate)) {
            world.spec.edit();
        }
        referee.afterStep();
    }

    private static boolean isEmpty(Plan plan) {
        return plan.actions().isEmpty() && plan.waits().isEmpty();
    }

    private static String describe(Plan plan) {
        return "Baton plans " + plan.actions().stream().map(Action::describe).toList() + " and waits for "
                + plan.waits();
    }
}
