package dev.baton.controller.runtime;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.HttpURLConnection;
import java.net.InetSocketAddress;
import java.util.Map;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;

/**
 * Serves {@code /metrics}; {@code /healthz}, which fails while any watch is broken; and {@code /livez}, which fails
 * only if the API server is not to blame for that, since a restart would not mend the API server.
 */
final class Probes {
    private Probes() {}

    static void serve(int port, BooleanSupplier watching, BooleanSupplier apiFailing, Supplier<String> metrics)
            throws IOException {
        HttpServer server = HttpServer.create(new InetSocketAddress(port), 0);
        Map<String, Supplier<Optional<String>>> pages = Map.of(
                "/healthz",
                () -> okIf(watching.getAsBoolean()),
                "/livez",
                () -> okIf(watching.getAsBoolean() || apiFailing.getAsBoolean()),
                "/metrics",
                () -> Optional.of(metrics.get()));
        pages.forEach((path, page) -> server.createContext(path, exchange -> {
            try (exchange) {
                Optional<String> text = page.get();
                byte[] body =
                        text.orElse("a watch on the API server is broken\n").getBytes(UTF_8);
                exchange.getResponseHeaders().set("Content-Type", "text/plain; version=0.0.4; charset=utf-8");
                exchange.sendResponseHeaders(
                        text.isPresent() ? HttpURLConnection.HTTP_OK : HttpURLConnection.HTTP_UNAVAILABLE, body.length);
                exchange.getResponseBody().write(body);
            }
        }));
        server.start();
    }

    private static Optional<String> okIf(boolean well) {
        return well ? Optional.of("ok\n") : Optional.empty();
    }
}
