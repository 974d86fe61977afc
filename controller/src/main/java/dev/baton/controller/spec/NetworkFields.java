package dev.baton.controller.spec;

import static java.util.Objects.requireNonNullElse;

import dev.baton.api.Networking;
import dev.baton.api.User;
import dev.baton.api.ValkeyClusterSpec;
import io.fabric8.kubernetes.api.model.networking.v1.NetworkPolicyPeer;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Checks {@code spec.networking}. */
final class NetworkFields {

    private NetworkFields() {}

    static void check(ValkeyClusterSpec spec) throws InvalidSpecException {
        Networking networking = spec.networkingOrDefault();
        Networking.Tls tls = networking.tls();
        if (tls != null && networking.peerTls() == Networking.PeerTls.DISABLED) {
            throw new InvalidSpecException(
                    "networking.peerTls",
                    "cannot be Disabled with networking.tls, whose certificate serves peers too: remove one");
        }
        Networking.ClientAuth auth = tls == null ? null : tls.clientAuth();
        if (auth != null
                && auth.mode() == Networking.ClientAuth.Mode.DISABLED
                && !auth.equals(Networking.ClientAuth.NONE)) {
            throw new InvalidSpecException(
                    "networking.tls.clientAuth.certificateUser",
                    "needs certificates from clients: set mode to Optional or Required");
        }
        for (NetworkPolicyPeer peer : requireNonNullElse(networking.allowFrom(), List.<NetworkPolicyPeer>of())) {
            if ((peer.getIpBlock() != null) == (peer.getPodSelector() != null || peer.getNamespaceSelector() != null)) {
                throw new InvalidSpecException(
                        "networking.allowFrom",
                        "has an entry that is no peer: give each either an ipBlock, or a podSelector and a namespaceSelector, or one of those two");
            }
        }
        if (networking.external() != null) {
            checkExternal(networking.external(), tls);
            checkPasswords(requireNonNullElse(spec.users(), List.of()));
        }
    }

    private static void checkExternal(Networking.External external, Networking.@Nullable Tls tls)
            throws InvalidSpecException {
        PodFields.checkNotOwn("networking.external.annotations", external.annotations());
        String hostname = external.hostname();
        if (hostname != null
                && external.type() == Networking.External.Type.LOAD_BALANCER
                && !hostname.contains(Networking.External.MEMBER)) {
            throw new InvalidSpecException(
                    "networking.external.hostname", "would give every member the same address: put {member} in it");
        }
        if (hostname == null && tls != null && tls.serverName() == null) {
            throw new InvalidSpecException(
                    "networking.external",
                    "would announce addresses that no certificate covers: set its hostname, or networking.tls.serverName");
        }
    }

    private static void checkPasswords(List<User> users) throws InvalidSpecException {
        for (User user : users) {
            if (UserRules.admitsAnyone(user)) {
                throw new InvalidSpecException(
                        "networking.external",
                        "would let anyone in as user " + user.name()
                                + ", who has no password: give it one, or disable it");
            }
        }
    }
}
