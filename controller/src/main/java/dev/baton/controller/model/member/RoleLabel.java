package dev.baton.controller.model.member;

import java.util.Locale;

/** The value of the label by which Services select the pods of a cluster with one shard. */
public enum RoleLabel {
    PRIMARY,
    /** It was in sync when a primary last answered. */
    REPLICA;

    static RoleLabel parse(String text) {
        return valueOf(text.toUpperCase(Locale.ROOT));
    }

    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT);
    }
}
