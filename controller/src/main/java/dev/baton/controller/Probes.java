package dev.baton.controller;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.HttpURLConnection;
import java.net.InetSocketAddress;
import java.util.Map;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;

/** Serves {@code /healthz}, which fails while any watch is broken, and {@code /metrics}. */
final class Probes {
    private Probes() {}

    static void serve(int port, BooleanSupplier watching, Supplier<String> metrics) throws IOException {
        HttpServer server = HttpServer.create(new InetSocketAddress(port), 0);
        Map<String, Supplier<Optional<String>>> pages = Map.of(
                "/healthz", () -> watching.getAsBoolean() ? Optional.of("ok\n") : Optional.empty(),
                "/metrics", () -> Optional.of(metrics.get()));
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
}
