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

    private static final int OCCASIONAL = 10;

    /** Whether a refusal in {@code ACL LOG} is this safeguard at work, and not a replica that keeps needing it. */
    public static boolean explainsRefusal(String aclName, long times) {
        return aclName.equals(Command.SYNC.aclName()) && times <= OCCASIONAL;
    }

    boolean allows(Command command) {
        return command != Command.SYNC || this == DUAL_CHANNEL;
    }
}
