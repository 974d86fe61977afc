package dev.baton.controller.valkey;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.baton.acl.SystemUser;
import dev.baton.controller.model.Timings;
import io.lettuce.core.ClientOptions;
import io.lettuce.core.MaintNotificationsConfig;
import io.lettuce.core.RedisChannelHandler;
import io.lettuce.core.RedisClient;
import io.lettuce.core.RedisConnectionStateListener;
import io.lettuce.core.RedisURI;
import io.lettuce.core.SocketOptions;
import io.lettuce.core.SslOptions;
import io.lettuce.core.api.StatefulRedisConnection;
import io.lettuce.core.codec.StringCodec;
import io.lettuce.core.protocol.ProtocolVersion;
import io.lettuce.core.resource.ClientResources;
import io.lettuce.core.resource.SocketAddressResolver;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.SocketAddress;
import java.net.UnknownHostException;
import java.security.cert.CertificateException;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;

/** Opens connections. It always dials a pod's own IP, and with TLS verifies the cluster's name there. */
final class Dialer implements AutoCloseable {
    // Keys are bytes, and must survive being read and sent back.
    static final StringCodec CODEC = new StringCodec(ISO_8859_1);
    private static final int CLIENTS_KEPT = 256;

    private final ClientResources resources = ClientResources.builder()
            .socketAddressResolver(new SocketAddressResolver() {
                @Override
                public SocketAddress resolve(RedisURI uri) {
                    return new InetSocketAddress(((PodUri) uri).address(), uri.getPort());
                }
            })
            .build();

    // What a client trusts is among its options. They all share the same threads.
    private final Map<Optional<Endpoint.Tls>, RedisClient> byTls = new ConcurrentHashMap<>();

    private static final class PodUri extends RedisURI {
        private final String ip;

        PodUri(String ip) {
            this.ip = ip;
        }

        // The client verifies the name that the address carries, not the one in the URI. Nothing is looked up.
        InetAddress address() {
            try {
                return InetAddress.getByAddress(getHost(), InetAddress.getAllByName(ip)[0].getAddress());
            } catch (UnknownHostException e) {
                throw new IllegalArgumentException("not an IP address: " + ip, e);
            }
        }
    }

    CompletableFuture<StatefulRedisConnection<String, String>> dial(
            Endpoint endpoint, SystemUser user, Runnable onLoss) {
        RedisURI uri = new PodUri(endpoint.ip());
        uri.setHost(endpoint.tls().map(Endpoint.Tls::name).orElse(endpoint.ip()));
        uri.setPort(endpoint.port());
        uri.setSsl(endpoint.tls().isPresent());
        uri.setAuthentication(
                user.username(), endpoint.credentials().of(user).reveal().toCharArray());
        uri.setTimeout(Timings.REPLY);
        uri.setLibraryName("");
        uri.setLibraryVersion("");
        if (byTls.size() > CLIENTS_KEPT) {
            byTls.clear();
        }
        RedisClient client;
        try {
            client = byTls.computeIfAbsent(endpoint.tls(), this::client);
        } catch (UncheckedIOException e) {
            return CompletableFuture.failedFuture(new CertificateException(e.getMessage()));
        }
        return client.connectAsync(CODEC, uri).toCompletableFuture().thenApply(line -> {
            line.addListener(new RedisConnectionStateListener() {
                @Override
                public void onRedisDisconnected(RedisChannelHandler<?, ?> handler) {
                    if (!handler.isClosed()) {
                        onLoss.run();
                    }
                }
            });
            return line;
        });
    }

    private RedisClient client(Optional<Endpoint.Tls> secured) {
        SslOptions.Builder tls = SslOptions.builder().jdkSslProvider().handshakeTimeout(Timings.REPLY);
        try {
            if (secured.isPresent()) {
                tls.trustManager(Authorities.trusting(secured.get().authorities()))
                        .keyManager(Authorities.presenting(secured.get().identity()));
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        RedisClient client = RedisClient.create(resources);
        client.setOptions(ClientOptions.builder()
                // With these two and no library name, the handshake is HELLO alone.
                .protocolVersion(ProtocolVersion.RESP3)
                .maintNotificationsConfig(MaintNotificationsConfig.disabled())
                // A command that was meant for one process must never be replayed to its successor.
                .autoReconnect(false)
                .socketOptions(
                        SocketOptions.builder().connectTimeout(Timings.REPLY).build())
                .sslOptions(tls.build())
                .build());
        return client;
    }

    @Override
    public void close() {
        byTls.values().forEach(RedisClient::shutdown);
        resources.shutdown(0, Timings.REPLY.toMillis(), TimeUnit.MILLISECONDS).awaitUninterruptibly();
    }
}
