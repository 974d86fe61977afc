package dev.baton.controller.cli;

import static java.util.Objects.requireNonNullElse;

import dev.baton.controller.act.ApiError;
import io.fabric8.kubernetes.client.KubernetesClientException;
import java.net.HttpURLConnection;
import java.util.Optional;

/** Something that the person at the terminal can put right. */
public final class UsageException extends RuntimeException {
    public UsageException(String message) {
        super(message);
    }

    /** A failure in one line; empty if it is a fault in Baton, which deserves its stack trace. */
    public static Optional<String> explain(Exception failure) {
        return switch (failure) {
            case UsageException usage -> Optional.ofNullable(usage.getMessage());
            case KubernetesClientException e
            when e.getCode() == HttpURLConnection.HTTP_NOT_FOUND ->
                Optional.of("Kubernetes does not have that (" + ApiError.message(e)
                        + "). Is Baton installed there, and is the namespace right?");
            case KubernetesClientException e when e.getCode() > 0 -> Optional.of(ApiError.message(e));
            case KubernetesClientException e ->
                Optional.of("cannot reach Kubernetes (" + requireNonNullElse(e.getCause(), e)
                        + "). Check KUBECONFIG and --context");
            default -> Optional.empty();
        };
    }
}
