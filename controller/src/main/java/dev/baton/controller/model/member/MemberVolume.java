package dev.baton.controller.model.member;

import java.time.Instant;
import java.util.Optional;

/**
 * A member's volume claim.
 *
 * @param bound it has storage, so it may hold data
 * @param retiredAt when its member was removed; it is never used again
 * @param owned it will be deleted with the cluster
 * @param capacityBytes less than {@code requestedBytes} while it grows
 * @param setAside present from when its files are found damaged until its member serves: the pod that failed on them
 */
public record MemberVolume(
        boolean bound,
        Optional<Instant> retiredAt,
        boolean owned,
        boolean terminating,
        long requestedBytes,
        long capacityBytes,
        Optional<String> setAside) {

    public boolean retired() {
        return retiredAt.isPresent();
    }
}
