package dev.baton.controller.act;

import static java.util.Objects.requireNonNull;

import dev.baton.controller.plan.action.Action;
import dev.baton.controller.plan.action.Reason;
import dev.baton.controller.plan.action.Wait;

/** An action failed, for a reason that status should give. */
final class ActionException extends Exception {
    private final Reason reason;

    ActionException(Reason reason, String message) {
        super(message);
        this.reason = reason;
    }

    Wait asWait(Action action) {
        return new Wait(action.shard(), reason, requireNonNull(getMessage()));
    }
}
