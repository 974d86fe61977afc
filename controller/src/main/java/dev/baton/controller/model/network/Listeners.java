package dev.baton.controller.model.network;

import dev.baton.api.Networking.ClientAuth;
import dev.baton.controller.model.Ports;

/** How a cluster's servers listen, call each other and name themselves. It is stored as its {@code toString()}. */
public record Listeners(Peers peers, Clients clients, Naming naming, ClientAuth clientAuth) {

    public static final Listeners PLAIN = new Listeners(Peers.PLAIN, Clients.PLAIN, Naming.ADDRESSES, ClientAuth.NONE);
    public static final Listeners TLS_ONLY =
            new Listeners(Peers.TLS, Clients.TLS_ON_6379, Naming.NAMES, ClientAuth.NONE);

    /**
     * How servers reach each other. Links that are up outlast a change, so servers need not all switch at one instant.
     *
     * <p>A server takes the first port in a peer's message for that of its own kind of bus, so while two differ they would
     * swap each other's ports, and send plain clients to the TLS port. Meanwhile both ports are therefore announced as
     * 6379: the TLS port is masked. And a replica takes up another port only when its primary announces a change.
     */
    public enum Peers {
        PLAIN,
        /** The TLS port is open and masked, and nobody uses it. */
        LISTENING,
        /** New links use TLS, which no replica can complete until the mask is lifted. */
        SWITCHING,
        TLS,
        /** New replication links are plain, which no replica can complete until the mask is back. */
        LEAVING,
        /** Only the bus still uses TLS. */
        MASKED;

        public boolean listens() {
            return this != PLAIN;
        }

        public boolean masks() {
            return this == LISTENING || this == SWITCHING || this == MASKED;
        }

        /** Whether the bus, the operator, the pod scripts and backups use TLS. */
        public boolean callsWithTls() {
            return this != PLAIN && this != LISTENING;
        }

        public boolean replicatesWithTls() {
            return this == SWITCHING || this == TLS;
        }
    }

    /** What clients are offered. */
    public enum Clients {
        PLAIN,
        BOTH,
        TLS_ON_6380,
        TLS_ON_6379;

        public boolean hasPlain() {
            return this == PLAIN || this == BOTH;
        }

        public boolean hasTls() {
            return this != PLAIN;
        }
    }

    /** What servers tell clients of each other. Each is one step from its neighbours. */
    public enum Naming {
        ADDRESSES,
        /** Each has a name, but redirects to addresses: it would say "?" for a peer whose name it has not heard. */
        OFFERED,
        NAMES,
        /** The same, and the Services have outside addresses, which some server may still be giving out. */
        EXPOSED,
        OUTSIDE;

        public boolean isAtLeast(Naming other) {
            return compareTo(other) >= 0;
        }
    }

    public int tlsPort() {
        return clients == Clients.TLS_ON_6379 ? Ports.CLIENTS : Ports.TLS;
    }

    /** Where Baton, and the other servers, call a server. */
    public int peerPort() {
        return peers.callsWithTls() ? tlsPort() : Ports.CLIENTS;
    }

    public int replicationPort() {
        return peers.replicatesWithTls() ? tlsPort() : Ports.CLIENTS;
    }

    public Listeners with(Peers other) {
        return new Listeners(other, clients, naming, clientAuth);
    }

    public Listeners with(Clients other) {
        return new Listeners(peers, other, naming, clientAuth);
    }

    public Listeners with(Naming other) {
        return new Listeners(peers, clients, other, clientAuth);
    }

    public Listeners with(ClientAuth other) {
        return new Listeners(peers, clients, naming, other);
    }

    public static Listeners parse(String text) {
        String[] words = text.strip().split(" ", -1);
        return new Listeners(
                Peers.valueOf(words[0]),
                Clients.valueOf(words[1]),
                Naming.valueOf(words[2]),
                new ClientAuth(ClientAuth.Mode.valueOf(words[3]), ClientAuth.CertificateUser.valueOf(words[4])));
    }

    @Override
    public String toString() {
        return String.join(
                " ",
                peers.name(),
                clients.name(),
                naming.name(),
                clientAuth.mode().name(),
                clientAuth.certificateUser().name());
    }
}
