package dev.baton.chaos.workload;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.UUID;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import org.jspecify.annotations.Nullable;

/** The workload pod's program. It serves {@code /report}, and writes until {@code /finish} is called. */
public final class Workload {

    public static final int PORT = 8080;

    private static final Duration READ_BACK_PATIENCE = Duration.ofSeconds(60);

    private final ObjectMapper json = new ObjectMapper();
    private final ExecutorService threads = Executors.newCachedThreadPool();
    private final CountDownLatch finishAsked = new CountDownLatch(1);
    private final List<Future<ApplicationReport>> applications = new ArrayList<>();
    private final Target target;
    private final Pace applicationPace;
    private final Ledger ledger;
    private final AclWitness witness;
    private volatile @Nullable Outcome outcome;

    private Workload(Target target, Duration limit) {
        this.target = target;
        applicationPace = new Pace(limit);
        witness = new AclWitness(target, limit);
        // First, so that the ledger's short timeouts do not also have to cover loading the client library.
        if (Boolean.parseBoolean(setting("ACL_WITNESS"))) {
            witness.start();
        }
        ledger = new Ledger(
                UUID.randomUUID().toString(),
                new LettuceStore(target),
                Duration.parse(setting("WRITE_INTERVAL")),
                limit);
    }

    public static void main(String[] args) throws IOException, InterruptedException, ExecutionException {
        // A writer that died unnoticed would look like one that lost nothing.
        Thread.setDefaultUncaughtExceptionHandler((thread, failure) -> {
            failure.printStackTrace(System.err);
            Runtime.getRuntime().halt(1);
        });
        String authorities = System.getenv().getOrDefault("VALKEY_CA", "");
        if (!authorities.isEmpty()) {
            Trust.only(authorities);
        }
        Target target = new Target(
                setting("VALKEY_HOST"),
                Integer.parseInt(setting("VALKEY_PORT")),
                setting("VALKEY_USERNAME"),
                setting("VALKEY_PASSWORD"),
                !authorities.isEmpty(),
                Target.Kind.valueOf(setting("VALKEY_KIND")));
        Workload workload = new Workload(target, Duration.parse(setting("TIME_LIMIT")));
        if (Boolean.parseBoolean(setting("DEFAULT_CLIENTS"))) {
            workload.startApplications();
        }
        workload.run();
    }

    private static String setting(String name) {
        return Objects.requireNonNull(System.getenv(name), name + " is not set");
    }

    private void startApplications() {
        for (DefaultClient client : DefaultClient.values()) {
            String name = client.name().toLowerCase(Locale.ROOT);
            Application busy = new Application(name + "-busy", client.connect(target));
            Application idle = new Application(name + "-idle", client.connect(target));
            applications.add(threads.submit(() -> busy.runBusy(applicationPace)));
            applications.add(threads.submit(() -> idle.runIdle(applicationPace)));
        }
    }

    private void run() throws IOException, InterruptedException, ExecutionException {
        ledger.start();
        serve();
        finishAsked.await();
        applicationPace.stop();
        LedgerReport written = ledger.finish(READ_BACK_PATIENCE);
        List<ApplicationReport> reports = new ArrayList<>();
        for (Future<ApplicationReport> application : applications) {
            reports.add(application.get());
        }
        outcome = new Outcome(written, reports, witness.finish());
    }

    private void serve() throws IOException {
        HttpServer server = HttpServer.create(new InetSocketAddress(PORT), 0);
        server.createContext("/report", this::report);
        server.createContext("/finish", exchange -> {
            finishAsked.countDown();
            report(exchange);
        });
        server.createContext("/lap", exchange -> answer(exchange, ledger.lap().toMillis()));
        server.start();
    }

    private void report(HttpExchange exchange) throws IOException {
        answer(exchange, new Report(ledger.acknowledged(), outcome));
    }

    private void answer(HttpExchange exchange, Object value) throws IOException {
        try (exchange) {
            byte[] body = json.writeValueAsBytes(value);
            exchange.getResponseHeaders().set("Content-Type", "application/json");
            exchange.sendResponseHeaders(200, body.length);
            exchange.getResponseBody().write(body);
        }
    }
}
