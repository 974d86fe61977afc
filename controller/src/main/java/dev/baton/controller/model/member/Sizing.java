package dev.baton.controller.model.member;

/** Whether a server's container has the processor and memory that its pod asks for. */
public sealed interface Sizing {
    record InForce() implements Sizing {}

    record UnderWay() implements Sizing {}

    /** The kubelet has refused the resize, put it off, or failed at it. */
    record Blocked(String why) implements Sizing {}
}
