package dev.baton.controller.plan;

/** What a step proposes: something to do, or a reason why it cannot go on yet. */
public sealed interface Move permits Action, Wait {}
