package dev.baton.controller.act;

import dev.baton.controller.model.Timings;
import dev.baton.controller.plan.action.Reason;

/**
 * The API server announces that a Service is deleted before it frees the address. So a first refusal does not show that
 * another Service has taken it.
 */
final class AddressRelease {
    private static final int ATTEMPTS = 12;

    @FunctionalInterface
    interface Claim {
        void make() throws ActionException;
    }

    private AddressRelease() {}

    /** Makes a claim on an address, and returns whether it was granted. */
    static boolean await(Claim claim) throws ActionException {
        for (int attempt = 0; attempt < ATTEMPTS; attempt++) {
            try {
                claim.make();
                return true;
            } catch (ActionException e) {
                if (!String.valueOf(e.getMessage()).contains("failed to allocate IP")) {
                    throw e;
                }
            }
            pause();
        }
        return false;
    }

    private static void pause() throws ActionException {
        try {
            Thread.sleep(Timings.ADDRESS_RETRY);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new ActionException(Reason.ACTION_FAILED, "the operator is stopping");
        }
    }
}
