package dev.baton.controller.model.desired;

import java.util.OptionalLong;

/**
 * What a server may use before it is killed or evicted, in bytes. A pod's own can differ from what its spec asked for:
 * a LimitRange, a webhook or a resize may have set them.
 */
public record Limits(OptionalLong memory, OptionalLong ephemeralStorage) {
    public static final Limits NONE = new Limits(OptionalLong.empty(), OptionalLong.empty());

    // The rest is the least that the process, its allocator and its clients need.
    private static final double MOST_DATA_SHARE = 0.9;

    /** The most that a server can hold and stay alive. */
    public long mostData() {
        return memory.isPresent() ? (long) (memory.getAsLong() * MOST_DATA_SHARE) : Long.MAX_VALUE;
    }

    /** These limits, and the other's where these have none. */
    public Limits or(Limits other) {
        return new Limits(
                memory.isPresent() ? memory : other.memory,
                ephemeralStorage.isPresent() ? ephemeralStorage : other.ephemeralStorage);
    }

    /** Those of these limits that were not asked for. */
    public Limits beyond(Limits asked) {
        return new Limits(
                asked.memory.isEmpty() ? memory : OptionalLong.empty(),
                asked.ephemeralStorage.isEmpty() ? ephemeralStorage : OptionalLong.empty());
    }
}
