package dev.baton.acl;

/**
 * How a cluster's replicas get a snapshot, which decides whether they may send {@code SYNC}.
 *
 * <p>A replica falls back to that command when {@code PSYNC} gets an unexpected error. It then has a false offset: no
 * hand-over to it can succeed, and after its next reconnect it can apply old writes twice. If {@code SYNC} is refused,
 * it tries {@code PSYNC} again.
 */
public enum FullSync {
    SINGLE_CHANNEL,
    DUAL_CHANNEL;

    boolean allows(Command command) {
        return command != Command.SYNC || this == DUAL_CHANNEL;
    }
}
