package dev.baton.api;

/** The conditions that every {@link ValkeyCluster} reports. */
public enum ConditionType {
    /** Everything matches this generation and is healthy. */
    READY("Ready"),
    /** Every slot is served. */
    AVAILABLE("Available"),
    /** Baton is working toward the spec, waits included. */
    PROGRESSING("Progressing"),
    /** A fault, not a roll, has left a shard with fewer copies than asked for. */
    DEGRADED("Degraded"),
    /** A person must act. */
    STALLED("Stalled");

    private final String text;

    ConditionType(String text) {
        this.text = text;
    }

    /** The name in {@code status.conditions[].type}. */
    public String text() {
        return text;
    }
}
