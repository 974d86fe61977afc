package dev.baton.controller.model.desired;

/** A supporting object (a Secret, a ConfigMap, the clients' Service, a disruption budget) that is not as rendered. */
public record Drift(String kind, String name, State state) {

    /** What is wrong with it. */
    public enum State {
        MISSING,
        CHANGED,
        SURPLUS,
        /** It is the cluster's, but has no owner, as after a restore. This can be any of its objects. */
        ORPHANED
    }

    public boolean missing() {
        return state == State.MISSING;
    }

    @Override
    public String toString() {
        return kind + " " + name;
    }
}
