package dev.baton.controller.runtime;

import ch.qos.logback.classic.Level;
import ch.qos.logback.classic.Logger;
import ch.qos.logback.classic.LoggerContext;
import ch.qos.logback.classic.spi.EventArgUtil;
import ch.qos.logback.classic.turbo.TurboFilter;
import ch.qos.logback.core.spi.FilterReply;
import com.fasterxml.jackson.core.JacksonException;
import dev.baton.controller.model.Timings;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.fabric8.kubernetes.client.dsl.internal.AbstractWatchManager;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.TimeoutException;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;
import org.slf4j.Marker;

/**
 * Logs each kind of trouble with the API server in one line a minute. The libraries tell of it only in their logs, with
 * a stack trace for every attempt of every watch, election and pass.
 */
final class ApiFailures extends TurboFilter {
    private static final org.slf4j.Logger LOG = LoggerFactory.getLogger(ApiFailures.class);

    private record Failure(String kind, String text) {}

    private final Map<String, Long> loggedNanos = new HashMap<>();
    private volatile long lastNanos = System.nanoTime() - Timings.API_OUTAGE.toNanos();

    private ApiFailures() {}

    static ApiFailures install() {
        ApiFailures filter = new ApiFailures();
        filter.start();
        ((LoggerContext) LoggerFactory.getILoggerFactory()).addTurboFilter(filter);
        return filter;
    }

    /** Whether the operator is still trying, and still getting a refusal or no answer. */
    boolean areOngoing() {
        return System.nanoTime() - lastNanos < Timings.API_OUTAGE.toNanos();
    }

    @Override
    public FilterReply decide(
            @Nullable Marker marker,
            Logger logger,
            Level level,
            @Nullable String format,
            Object @Nullable [] arguments,
            @Nullable Throwable thrown) {
        // Why a watch has broken is only a debug message.
        if (!level.isGreaterOrEqual(Level.WARN) && !logger.getName().equals(AbstractWatchManager.class.getName())) {
            return FilterReply.NEUTRAL;
        }
        Throwable failure = thrown == null ? EventArgUtil.extractThrowable(arguments) : thrown;
        Stream<Throwable> causes = Stream.iterate(failure, Objects::nonNull, Throwable::getCause);
        Optional<Failure> known = explain(logger.getName(), causes.toList());
        known.ifPresent(this::note);
        return known.isPresent() ? FilterReply.DENY : FilterReply.NEUTRAL;
    }

    private static Optional<Failure> explain(String logger, List<Throwable> causes) {
        boolean fromClient = logger.startsWith("io.fabric8.");
        boolean aboutApi = fromClient || causes.stream().anyMatch(KubernetesClientException.class::isInstance);
        if (!aboutApi || causes.stream().anyMatch(JacksonException.class::isInstance)) {
            return Optional.empty();
        }
        for (Throwable cause : causes) {
            if (cause instanceof KubernetesClientException refusal && refusal.getCode() > 0) {
                // A refusal in a pass concerns one cluster, and is logged in full.
                return fromClient ? Optional.of(refused(refusal)) : Optional.empty();
            }
            if (cause instanceof IOException || cause instanceof TimeoutException) {
                return Optional.of(new Failure(cause.getClass().getName(), "the API server does not answer: " + cause));
            }
        }
        return Optional.empty();
    }

    private static Failure refused(KubernetesClientException refusal) {
        String request = String.valueOf(refusal.getMessage()).split(" Received status: ", 2)[0];
        return new Failure(
                String.valueOf(refusal.getCode()), "the API server answers " + refusal.getCode() + ": " + request);
    }

    private synchronized void note(Failure failure) {
        long now = System.nanoTime();
        lastNanos = now;
        loggedNanos.values().removeIf(logged -> now - logged > Timings.BETWEEN_API_WARNINGS.toNanos());
        if (loggedNanos.putIfAbsent(failure.kind(), now) == null) {
            LOG.warn("will keep trying, but {}", failure.text());
        }
    }
}
