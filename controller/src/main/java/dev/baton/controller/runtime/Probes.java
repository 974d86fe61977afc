package dev.baton.controller.runtime;

import static java.net.HttpURLConnection.HTTP_OK;
import static java.net.HttpURLConnection.HTTP_UNAVAILABLE;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpHandler;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.InetSocketAddress;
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
        server.createContext("/healthz", page(watching, () -> "ok\n"));
        server.createContext("/livez", page(() -> watching.getAsBoolean() || apiFailing.getAsBoolean(), () -> "ok\n"));
        server.createContext("/metrics", page(() -> true, metrics));
        server.start();
    }

    private static HttpHandler page(BooleanSupplier isWell, Supplier<String> text) {
        return exchange -> {
            try (exchange) {
                boolean well = isWell.getAsBoolean();
                byte[] body = (well ? text.get() : "a watch on the API server is broken\n").getBytes(UTF_8);
                exchange.getResponseHeaders().set("Content-Type", "text/plain; version=0.0.4; charset=utf-8");
                exchange.sendResponseHeaders(well ? HTTP_OK : HTTP_UNAVAILABLE, body.length);
                exchange.getResponseBody().write(body);
            }
        };
    }
}
