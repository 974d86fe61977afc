package dev.baton.controller.simulator;

/** Baton did harm, or did not finish its job. */
final class Violation extends RuntimeException {
    enum Kind {
        DESTROYED_LAST_COPY,
        DELETED_PRIMARY,
        TOOK_DOWN_TOO_MANY,
        SPREAD_BAD_REVISION,
        CUT_OFF_CLIENTS,
        PAUSED_WRITES_FOR_NOTHING,
        PASSED_OVER_BETTER_COPY,
        MADE_SECOND_OWNER,
        FORGOT_LIVING_NODE,
        HID_A_LOSS,
        LOST_WRITES_WITH_NO_FAULT,
        MOVED_KEYS_TO_FEWER_COPIES,
        OVERFILLED_A_SERVER,
        DISTURBED_A_MIGRATION,
        DISTURBED_A_BACKUP,
        STORED_A_REJECTED_VALUE,
        LOCKED_A_SERVER_OUT,
        IGNORED_A_HOLD,
        DID_NOT_CONVERGE,
        DID_NOT_REST
    }

    final Kind kind;

    Violation(Kind kind, String message) {
        super(kind + ": " + message);
        this.kind = kind;
    }
}
