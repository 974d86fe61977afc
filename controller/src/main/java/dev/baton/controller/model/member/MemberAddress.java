package dev.baton.controller.model.member;

/**
 * A member's Service, which outlives its pod.
 *
 * @param listsPod its endpoints have the member's present pod
 * @param inSeed so have those of the Service at which clients start
 */
public record MemberAddress(String ip, boolean listsPod, boolean inSeed) {

    public MemberAddress(String ip, boolean listsPod) {
        this(ip, listsPod, listsPod);
    }
}
