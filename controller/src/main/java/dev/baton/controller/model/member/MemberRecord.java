package dev.baton.controller.model.member;

import java.time.Instant;
import java.util.Map;
import java.util.Optional;

/**
 * What Baton remembers about a member for as long as its pod lives.
 *
 * @param aclVersion the last ACL that the kubelet was prompted to deliver
 * @param startSignal what its start script has been told: {@link #REPORT}, or the token of the start that may go on
 * @param leads its new shard is to form around it
 * @param routed it has the label that its Service selects
 * @param listedAt when its Service was first seen to list it
 * @param labels its labels that came from the spec
 * @param setsAside the request to set its volume's files aside that it was created with
 */
public record MemberRecord(
        String aclVersion,
        Optional<HandOverRecord> handOver,
        Optional<String> startSignal,
        boolean leads,
        boolean routed,
        Optional<Instant> listedAt,
        Map<String, String> labels,
        AppliedSettings settings,
        Optional<SyncBaseline> syncBaseline,
        Optional<SlotSizes> slotSizes,
        Optional<String> setsAside) {
    public static final String REPORT = "report";
}
