package dev.baton.controller.act;

import io.fabric8.kubernetes.client.KubernetesClientException;

/** Reads a failed request to Kubernetes. */
public final class ApiError {
    private ApiError() {}

    /** The API server's own words if it answered, without the URL and the dump that the client adds. */
    public static String message(KubernetesClientException e) {
        return String.valueOf(
                e.getStatus() != null && e.getStatus().getMessage() != null
                        ? e.getStatus().getMessage()
                        : e.getMessage());
    }
}
