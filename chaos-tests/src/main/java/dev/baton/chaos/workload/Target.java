package dev.baton.chaos.workload;

import io.lettuce.core.RedisURI;

/** Where an application connects, as the cluster's app Secret gives it. */
record Target(String host, int port, String username, String password, boolean tls, Kind kind) {

    /** What answers there. */
    enum Kind {
        CLUSTER,
        PRIMARY,
        SENTINEL
    }

    RedisURI uri() {
        return (kind == Kind.SENTINEL
                        ? RedisURI.Builder.sentinel(host, port, "plain")
                        : RedisURI.Builder.redis(host, port))
                .withAuthentication(username, password)
                .withSsl(tls)
                .build();
    }

    Target at(String otherHost, int otherPort) {
        return new Target(otherHost, otherPort, username, password, tls, kind);
    }

    /** Leaves the password out. */
    @Override
    public String toString() {
        return host + ":" + port;
    }
}
