package dev.baton.controller.model;

/** The ports of a server, beside that of the cluster bus. */
public final class Ports {

    /** Where clients call. It is plain, except in a cluster that has refused plaintext since it was made. */
    public static final int CLIENTS = 6379;

    public static final int TLS = 6380;
    public static final int METRICS = 9121;

    private Ports() {}
}
