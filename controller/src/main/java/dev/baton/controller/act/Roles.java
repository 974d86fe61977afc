package dev.baton.controller.act;

import dev.baton.controller.model.member.Member;
import dev.baton.controller.plan.action.Action;
import dev.baton.controller.valkey.ValkeyException;

/** How a role is given to a server, which is all that the two modes do differently. */
sealed interface Roles permits ServerActions, AppointedRoles {

    void replicate(Member member, Member primary) throws ValkeyException;

    void assignSlots(Action.AssignSlots assign) throws ValkeyException;

    void promote(Action.Promote promote) throws ValkeyException;

    void release(Action.Release release) throws ValkeyException;

    /** Begins a hand-over that is on record. If it fails in a way that ends it, the exception says why. */
    void switchOver(Member primary, Member replica) throws ValkeyException, ActionException;
}
