package dev.baton.controller.model.member;

/**
 * A member's Service, which outlives its pod.
 *
 * @param listsPod its endpoints lead to the member's current pod
 */
public record MemberAddress(String ip, boolean listsPod) {}
