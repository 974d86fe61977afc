package dev.baton.controller.model;

/** How long a member is meant to stay. */
public enum Tenure {
    PERMANENT,
    /** Added by a surge, and the first to go when its shard has a member to spare. */
    FOR_THE_ROLL
}
