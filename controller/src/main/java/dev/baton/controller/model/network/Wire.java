package dev.baton.controller.model.network;

import dev.baton.api.Networking.ClientAuth;
import dev.baton.controller.model.network.Listeners.Clients;
import dev.baton.controller.model.network.Listeners.Naming;
import dev.baton.controller.model.network.Listeners.Peers;
import dev.baton.controller.model.network.Network.Needs;
import java.time.Instant;
import java.util.Optional;

/**
 * The listeners and the certificate that servers have. They change live, in steps so small that servers which are one
 * step apart work together, and serve the same clients. What opens comes first, and what closes last.
 */
public record Wire(Listeners listeners, Optional<Certificate> certificate) {

    /** A change, and where it leads. */
    public record Step(Network.Change change, Wire result) {}

    /** What can be done at once: trusting another authority as well, and a renewal from the same one. */
    public Wire admitting(Wire wanted, Instant now) {
        if (!listeners.peers().listens() || wanted.certificate.isEmpty()) {
            return this;
        }
        Certificate offered = wanted.certificate.get();
        return new Wire(
                listeners,
                Optional.of(certificate.map(it -> it.admitting(offered, now)).orElse(offered)));
    }

    public Optional<Step> toward(Wire wanted) {
        Listeners goal = wanted.listeners;
        return finishSwitch()
                .or(() -> open(goal))
                .or(() -> rename(goal.naming()))
                .or(() -> changeAuthority(wanted))
                .or(() -> switchPeers(wanted))
                .or(() -> close(goal));
    }

    private Optional<Step> finishSwitch() {
        return switch (listeners.peers()) {
            case SWITCHING -> step("moving replication to TLS", Needs.HASTE, listeners.with(Peers.TLS));
            case LEAVING -> step("moving replication off TLS", Needs.HASTE, listeners.with(Peers.MASKED));
            default -> Optional.empty();
        };
    }

    private Optional<Step> open(Listeners goal) {
        if (!goal.clients().hasPlain()) {
            return Optional.empty();
        }
        return switch (listeners.clients()) {
            case TLS_ON_6379 -> step("moving TLS to port 6380", Needs.SOCKETS, listeners.with(Clients.TLS_ON_6380));
            case TLS_ON_6380 -> step("opening the plain port", Needs.NOTHING_MORE, listeners.with(Clients.BOTH));
            case BOTH ->
                goal.clients().hasTls()
                        ? Optional.empty()
                        : step(
                                "ending TLS for clients",
                                Needs.NOTHING_MORE,
                                listeners.with(Clients.PLAIN).with(ClientAuth.NONE));
            case PLAIN -> Optional.empty();
        };
    }

    @SuppressWarnings("EnumOrdinal") // Their order is what they are for.
    private Optional<Step> rename(Naming goal) {
        Naming present = listeners.naming();
        if (present == goal) {
            return Optional.empty();
        }
        Naming next = Naming.values()[present.ordinal() + Integer.signum(goal.compareTo(present))];
        return step(
                "changing the addresses that servers announce",
                next == Naming.NAMES ? Needs.NAMES_HEARD : Needs.NOTHING_MORE,
                listeners.with(next));
    }

    private Optional<Step> changeAuthority(Wire wanted) {
        if (certificate.isEmpty() || wanted.certificate.isEmpty() || certificate.equals(wanted.certificate)) {
            return Optional.empty();
        }
        Certificate present = certificate.get();
        Certificate goal = wanted.certificate.get();
        return present.chain().equals(goal.chain())
                ? step("dropping a former authority", Needs.CERTIFICATE_TAKEN, listeners, wanted.certificate)
                : step(
                        "presenting a new authority's certificate",
                        Needs.NOTHING_MORE,
                        listeners,
                        Optional.of(goal.trusting(present.authorities())));
    }

    private Optional<Step> switchPeers(Wire wanted) {
        boolean tls = wanted.listeners.peers() == Peers.TLS;
        return switch (listeners.peers()) {
            case PLAIN ->
                tls && wanted.certificate.isPresent()
                        ? step(
                                "opening the TLS port",
                                Needs.A_TLS_PORT,
                                listeners.with(Peers.LISTENING),
                                wanted.certificate)
                        : Optional.empty();
            case LISTENING ->
                tls
                        ? step("moving the cluster bus to TLS", Needs.REST, listeners.with(Peers.SWITCHING))
                        : step(
                                "closing the TLS port",
                                Needs.NOTHING_MORE,
                                listeners.with(Peers.PLAIN),
                                Optional.empty());
            case TLS ->
                tls
                        ? Optional.empty()
                        : step("ending TLS between peers", Needs.NOTHING_MORE, listeners.with(Peers.LEAVING));
            case MASKED -> step("moving the cluster bus off TLS", Needs.REST, listeners.with(Peers.LISTENING));
            case SWITCHING, LEAVING -> finishSwitch();
        };
    }

    private Optional<Step> close(Listeners goal) {
        if (listeners.peers() != Peers.TLS) {
            return Optional.empty();
        }
        if (goal.clients().hasTls() && !listeners.clients().hasTls()) {
            return step("offering clients TLS", Needs.NOTHING_MORE, listeners.with(Clients.BOTH));
        }
        if (!goal.clients().hasPlain() && listeners.clients().hasPlain()) {
            return step("closing the plain port", Needs.SOCKETS, listeners.with(Clients.TLS_ON_6380));
        }
        boolean shutsOut = goal.clientAuth().mode() == ClientAuth.Mode.REQUIRED
                && !listeners.clients().hasPlain();
        return listeners.clientAuth().equals(goal.clientAuth())
                ? Optional.empty()
                : step(
                        "changing clientAuth",
                        shutsOut ? Needs.SOCKETS : Needs.NOTHING_MORE,
                        listeners.with(goal.clientAuth()));
    }

    private Optional<Step> step(String what, Needs needs, Listeners next) {
        return step(what, needs, next, certificate);
    }

    private static Optional<Step> step(String what, Needs needs, Listeners next, Optional<Certificate> certificate) {
        return Optional.of(new Step(new Network.Change(what, needs), new Wire(next, certificate)));
    }
}
