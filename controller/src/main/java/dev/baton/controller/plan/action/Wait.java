package dev.baton.controller.plan.action;

import dev.baton.controller.model.member.MemberId;
import java.util.Optional;
import java.util.OptionalInt;

/**
 * Something that is not yet as it should be, and that no action can hasten.
 *
 * @param shard absent if it concerns the whole cluster
 */
public record Wait(OptionalInt shard, Reason reason, String message) implements Proposal {

    public static Wait inShard(int shard, Reason reason, String message) {
        return new Wait(OptionalInt.of(shard), reason, message);
    }

    public static Wait inCluster(Reason reason, String message) {
        return new Wait(OptionalInt.empty(), reason, message);
    }

    /** A safety rule holds back an action on this member. */
    public static Optional<Wait> hold(MemberId member, String message) {
        return Optional.of(inShard(member.shard(), Reason.HELD_BY_RULE, message));
    }

    /** A server said NOPERM to one of Baton's users. */
    public static Wait refused(MemberId member, String refusal) {
        return inShard(
                member.shard(),
                Reason.COMMAND_REFUSED,
                member + " refused a command (" + refusal + "). Its ACL was changed by hand: run ACL LOAD on it");
    }

    @Override
    public String toString() {
        return shard.isPresent() ? "shard " + shard.getAsInt() + ": " + message : message;
    }
}
