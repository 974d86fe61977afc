package dev.baton.controller.observe;

import static java.util.Objects.requireNonNullElse;

import dev.baton.api.Networking;
import dev.baton.api.Networking.ClientAuth;
import dev.baton.api.ValkeyClusterSpec;
import dev.baton.controller.kube.LiveObjects;
import dev.baton.controller.kube.Metadata;
import dev.baton.controller.kube.SecretData;
import dev.baton.controller.model.ClusterId;
import dev.baton.controller.model.desired.ScriptDelivery;
import dev.baton.controller.model.member.Annotation;
import dev.baton.controller.model.network.Certificate;
import dev.baton.controller.model.network.Listeners;
import dev.baton.controller.model.network.Listeners.Clients;
import dev.baton.controller.model.network.Listeners.Naming;
import dev.baton.controller.model.network.Listeners.Peers;
import dev.baton.controller.model.network.Network;
import dev.baton.controller.model.network.Wire;
import io.fabric8.kubernetes.api.model.ConfigMap;
import io.fabric8.kubernetes.api.model.Secret;
import java.time.Instant;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * Works out which listeners and certificate pods are to have now, and the next step toward those of the spec. While the
 * spec's certificate is unusable, everything stays as pods last got it.
 *
 * @param secrets finds a Secret that the spec names
 * @param hasServed some shard has had slots
 */
record WireReader(
        ClusterId cluster,
        ValkeyClusterSpec spec,
        LiveObjects live,
        Function<String, Optional<Secret>> secrets,
        boolean hasServed,
        Instant now) {

    /**
     * What it has found.
     *
     * @param peers Baton's own certificate as it is to be stored, if the spec needs one
     *
     * @param tlsName the name to verify a server by
     */
    record Result(
            Wire wire,
            Optional<Wire.Step> next,
            Optional<String> problem,
            Optional<Certificate> peers,

            String tlsName) {

        boolean hasCertificate() {
            return WireReader.isComplete(wire);
        }
    }

    /** Reads it all, given the Services at which clients call. */
    Result read(List<String> services) {
        Listeners goal = goal();
        Optional<Wire> given = given(goal);
        Networking.Tls tls = spec.networkingOrDefault().tls();
        if (tls == null) {
            return goal.peers().listens()
                            || given.filter(it -> it.listeners().peers().listens())
                                    .isPresent()
                    ? withOwnAuthority(given, goal)
                    : toward(given, new Wire(goal, Optional.empty()), Optional.empty());
        }
        Networking.CertificateSecret source = tls.certificates().server();
        Optional<Secret> secret = secrets.apply(source.secretName());
        Function<String, String> pem =
                key -> secret.flatMap(it -> SecretData.text(it, key)).orElse("");
        Certificate offered = new Certificate(
                pem.apply(source.certificateKey()), pem.apply(source.privateKeyKey()), pem.apply(source.caKey()));
        Optional<String> problem = Stream.of(source.certificateKey(), source.privateKeyKey(), source.caKey())
                .filter(key -> pem.apply(key).isEmpty())
                .findFirst()
                .map(key -> "TLS needs " + SecurityReader.lack(source.secretName(), key, secret))
                .or(() -> offered.problem(names(services), now)
                        .map(it -> "the certificate in Secret " + source.secretName() + " " + it + ". Issue it again"));
        if (problem.isEmpty()) {
            return toward(given, new Wire(goal, Optional.of(offered)), Optional.empty());
        }
        Wire kept = given.orElse(new Wire(goal, Optional.empty()));
        // A switch that is half done cannot wait for the certificate.
        Optional<Wire.Step> urgent =
                kept.toward(kept).filter(step -> step.change().needs() == Network.Needs.HASTE);
        return result(kept, urgent, problem, Optional.empty());
    }

    private Result withOwnAuthority(Optional<Wire> given, Listeners goal) {
        Optional<Certificate> inUse = given.flatMap(Wire::certificate);
        Optional<Certificate> stored = live.secret(cluster.peersSecret())
                .flatMap(SecretData::certificateIn)
                .filter(it -> !PeerAuthority.isDue(it, now))
                .filter(it -> inUse.equals(Optional.of(it))
                        || it.problem(List.of(seed()), now).isEmpty());
        Certificate own = stored.orElseGet(() -> PeerAuthority.issue(cluster, now));
        // Running servers get none that is not stored, or each pass would give them another.
        return toward(
                given,
                new Wire(
                        goal,
                        stored.or(() -> inUse.filter(any -> !live.pods().isEmpty()))
                                .or(() -> Optional.of(own))),
                Optional.of(own));
    }

    private Result toward(Optional<Wire> given, Wire wanted, Optional<Certificate> peers) {
        boolean movedToItsOwnPort = given.filter(
                        it -> it.listeners().clients() != Clients.TLS_ON_6379 && isComplete(it))
                .isPresent();
        // Clients that have moved to the TLS port go on finding it there.
        Wire target = wanted.listeners().clients() == Clients.TLS_ON_6379 && movedToItsOwnPort
                ? new Wire(wanted.listeners().with(Clients.TLS_ON_6380), wanted.certificate())
                : wanted;
        Wire wire = given.filter(any -> needsSteps())
                .map(it -> it.admitting(target, now))
                .orElse(target.listeners().peers().listens() ? target : new Wire(target.listeners(), Optional.empty()));
        return result(wire, wire.toward(target), Optional.empty(), peers);
    }

    private Result result(Wire wire, Optional<Wire.Step> next, Optional<String> problem, Optional<Certificate> peers) {
        List<String> names =
                Stream.concat(serverName().stream(), Stream.of(seed())).toList();

        return new Result(
                wire,
                next,
                problem,
                peers,
                wire.certificate().map(it -> it.nameAmong(names)).orElse(seed()));
    }

    private static boolean isComplete(Wire wire) {
        return wire.certificate().isPresent() || !wire.listeners().peers().listens();
    }

    // A cluster that has never formed has nothing to keep up, and its listeners may be the reason. But a pod that
    // started
    // with an earlier operator's scripts would not read them.
    private boolean needsSteps() {
        return (hasServed && !live.pods().isEmpty())
                || live.configMap(cluster.scriptsConfigMap()).stream()
                        .anyMatch(map -> Metadata.read(Annotation.DELIVERY, map)
                                .filter(it -> it.reach().equals(ScriptDelivery.EVERYONE))
                                .isEmpty());
    }

    private Optional<Wire> given(Listeners goal) {
        Optional<Secret> mounted = live.secret(cluster.aclSecret());
        Optional<ConfigMap> accepted = live.configMap(cluster.specConfigMap());
        Optional<Certificate> certificate = mounted.flatMap(SecretData::certificateIn);
        Optional<Listeners> recorded = mounted.flatMap(it -> SecretData.text(it, SecretData.LISTENERS))
                .flatMap(WireReader::parse)
                .or(() -> accepted.map(map -> map.getData().get(SecretData.LISTENERS))
                        .flatMap(WireReader::parse));
        // An earlier operator kept no record, as it knew only two kinds of cluster.
        boolean fromEarlier = mounted.isPresent()
                || accepted.isPresent()
                || live.pods().stream()
                        .anyMatch(pod -> Metadata.read(Annotation.START, pod).isEmpty());
        boolean hadTls = certificate.isPresent()
                || (goal.clients() == Clients.TLS_ON_6379
                        && (mounted.isEmpty() || live.pods().isEmpty()));
        Listeners earlier = hadTls ? Listeners.TLS_ONLY : Listeners.PLAIN;
        return recorded.or(() -> Optional.of(earlier).filter(any -> fromEarlier))
                .map(it -> new Wire(it, certificate));
    }

    private static Optional<Listeners> parse(String text) {
        try {
            return Optional.of(Listeners.parse(text));
        } catch (IllegalArgumentException | IndexOutOfBoundsException garbled) {
            return Optional.empty();
        }
    }

    private Listeners goal() {
        Networking networking = spec.networkingOrDefault();
        Networking.Tls tls = networking.tls();
        Listeners inside = tls == null
                ? Listeners.PLAIN.with(networking.peerTls() == Networking.PeerTls.DISABLED ? Peers.PLAIN : Peers.TLS)
                : Listeners.TLS_ONLY
                        .with(tls.refusesPlaintext() ? Clients.TLS_ON_6379 : Clients.BOTH)
                        .with(requireNonNullElse(tls.clientAuth(), ClientAuth.NONE));
        return networking.external() == null ? inside : inside.with(Naming.OUTSIDE);
    }

    private List<String> names(List<String> services) {
        Stream<String> outside = Optional.ofNullable(spec.networkingOrDefault().external()).stream()
                .flatMap(external -> services.stream().flatMap(service -> external.hostnameOf(service).stream()));
        return serverName()
                .map(List::of)
                .orElseGet(() -> Stream.concat(services.stream().map(cluster::host), outside)
                        .distinct()
                        .toList());
    }

    private Optional<String> serverName() {
        return Optional.ofNullable(spec.networkingOrDefault().tls())
                .map(Networking.Tls::serverName)
                .map(name -> name.toLowerCase(Locale.ROOT));
    }

    private String seed() {
        return cluster.host(cluster.service());
    }
}
