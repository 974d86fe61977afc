package dev.baton.chaos.workload;

import io.lettuce.core.RedisURI;

/** Where an application connects, as the cluster's app Secret gives it. */
record Target(String host, int port, String username, String password, boolean tls) {

    RedisURI uri() {
        return RedisURI.Builder.redis(host, port)
                .withAuthentication(username, password)
                .withSsl(tls)
                .build();
    }

    Target at(String otherHost, int otherPort) {
        return new Target(otherHost, otherPort, username, password, tls);
    }

    /** Leaves the password out. */
    @Override
    public String toString() {
        return host + ":" + port;
    }
}
