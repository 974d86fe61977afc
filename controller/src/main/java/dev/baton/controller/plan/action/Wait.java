package dev.baton.controller.plan.action;

import dev.baton.controller.model.member.Member;
import java.util.Optional;
import java.util.OptionalInt;

/**
 * Something that is not yet as it should be, and that no action can hasten.
 *
 * @param shard absent if it concerns the whole cluster
 */
public record Wait(OptionalInt shard, Reason reason, String message) implements Proposal {

    /** A safety rule holds back an action on this member. */
    public static Optional<Wait> hold(Member member, String message) {
        return Optional.of(Reason.HELD_BY_RULE.at(member, message));
    }

    /** A server said NOPERM to one of Baton's users. */
    public static Wait refused(Member member, String refusal) {
        return Reason.COMMAND_REFUSED.at(
                member,
                member + " refused a command (" + refusal + "). Its ACL was changed by hand: run ACL LOAD on it");
    }

    @Override
    public String toString() {
        return shard.isPresent() ? "shard " + shard.getAsInt() + ": " + message : message;
    }
}
