package dev.baton.chaos.harness;

/** One occurrence of a Kubernetes event about the cluster. */
public record Notice(String type, String reason, String message) {}
