package dev.baton.controller.model.member;

import java.time.Instant;
import java.util.Optional;

/**
 * A member's Service. It outlives the pod, so it also carries what Baton must remember about the member.
 *
 * @param listsPod its endpoints lead to the member's current pod
 * @param retiredAt when the member was removed; from then on the address leads to the rest of the shard
 */
public record MemberAddress(
        String ip,
        boolean listsPod,
        Membership membership,
        Optional<PendingStart> pendingStart,
        Optional<Instant> retiredAt) {}
