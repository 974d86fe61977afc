package dev.baton.controller.act;

import io.fabric8.kubernetes.client.KubernetesClientException;

/** Reads a failed request to Kubernetes. */
public final class ApiError {
    private ApiError() {}

    /** The API server's own words if it answered, without the URL and the dump that the client adds. */
    public static String message(KubernetesClientException e) {
        String answer = e.getStatus() == null ? null : e.getStatus().getMessage();
        return answer != null ? answer : String.valueOf(e.getMessage());
    }
}
