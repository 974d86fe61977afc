package dev.baton.controller.simulator;

/** A Kubernetes node. */
final class Machine {
    enum State {
        UP,
        PARTITIONED,
        OFF
    }

    final String name;
    State state = State.UP;
    long lostAt;
    boolean cordoned;
    boolean draining;

    Machine(String name) {
        this.name = name;
    }

    boolean isReachable() {
        return state == State.UP;
    }

    @Override
    public String toString() {
        return name;
    }
}
