package dev.baton.controller.plan;

import dev.baton.controller.model.member.Member;
import dev.baton.controller.model.topology.Ownership;
import java.util.Arrays;
import java.util.List;

/** The entry point of {@code make bench-planner}: how long it takes to get from the servers' replies to a plan. */
public final class PlannerBenchmark {
    private static final int REPLICAS = 2;
    private static final int WARM_UP = 30;
    private static final int RUNS = 31;

    private PlannerBenchmark() {}

    public static void main(String[] args) {
        time(midRoll(100), WARM_UP * 5);
        System.out.println("shards  state     actions  median ms  worst ms");
        for (int shards : List.of(50, 100, 250, 500)) {
            report("at rest", new Sketch(shards, REPLICAS));
            report("canary", choosingCanary(shards));
            report("mid-roll", midRoll(shards));
        }
    }

    private static Sketch choosingCanary(int shards) {
        Sketch sketch = new Sketch(shards, REPLICAS);
        sketch.target = Sketch.NEW;
        return sketch;
    }

    /** Half the shards are done. Of the eight in turn, four are ready to hand over, three have a pod away, one has it back. */
    private static Sketch midRoll(int shards) {
        Sketch sketch = new Sketch(shards, REPLICAS);
        sketch.rolledReplicasOf();
        int done = shards / 2;
        for (int shard = 0; shard < done + 4; shard++) {
            for (int index = shard < done ? 0 : 1; index <= REPLICAS; index++) {
                sketch.member(shard, index).revision = Sketch.NEW;
            }
        }
        for (int shard = done + 4; shard < done + 7; shard++) {
            sketch.member(shard, 1).restartedOnto(Sketch.NEW);
        }
        sketch.member(done + 7, 1).revision = Sketch.NEW;
        sketch.replaced(sketch.member(done + 7, 1));
        return sketch;
    }

    private static void report(String state, Sketch sketch) {
        time(sketch, WARM_UP);
        double[] millis = time(sketch, RUNS);
        int actions = new Planner().plan(sketch.build()).actions().size();
        System.out.printf(
                "%6d  %-8s  %7d  %9.1f  %8.1f%n", sketch.shards, state, actions, millis[RUNS / 2], millis[RUNS - 1]);
    }

    /** Each run's milliseconds, shortest first. */
    private static double[] time(Sketch sketch, int runs) {
        List<Member> members = sketch.members();
        Planner planner = new Planner();
        double[] millis = new double[runs];
        for (int run = 0; run < runs; run++) {
            long start = System.nanoTime();
            planner.plan(sketch.build(Ownership.shards(sketch.shards, members, sketch.lastSeen)));
            millis[run] = (System.nanoTime() - start) / 1e6;
        }
        Arrays.sort(millis);
        return millis;
    }
}
