package dev.baton.controller.model.member;

/** How long a member is meant to stay. */
public enum Membership {
    REGULAR,
    /** Added by a surge, and the first to go when its shard has a member to spare. */
    SURGE
}
