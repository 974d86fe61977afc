package dev.baton.controller.runtime;

import dev.baton.controller.model.Timings;
import io.fabric8.kubernetes.client.Config;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientBuilder;
import io.fabric8.kubernetes.client.okhttp.OkHttpClientFactory;
import java.io.IOException;
import java.net.HttpURLConnection;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import okhttp3.Dispatcher;
import okhttp3.Interceptor;
import okhttp3.OkHttpClient;
import okhttp3.Response;

/** Connections to the API server that are given up when they fall silent, as they do in a partition. */
final class ApiConnections extends OkHttpClientFactory {

    private static final int HANDSHAKE_MILLIS = 5000;
    // It doubles five times, to eight seconds.
    private static final int FIRST_RETRY_MILLIS = 250;

    private ApiConnections() {}

    static KubernetesClient client() {
        Config config = Config.autoConfigure(null);
        // A write that is repeated later rests on a snapshot that has gone stale. The next pass decides afresh.
        config.setRequestRetryBackoffLimit(0);
        config.setConnectionTimeout(HANDSHAKE_MILLIS);
        config.setWatchReconnectInterval(FIRST_RETRY_MILLIS);
        return new KubernetesClientBuilder()
                .withConfig(config)
                .withHttpClientFactory(new ApiConnections())
                .build();
    }

    /** Each watch and each request holds a thread, and those of the platform cost memory. */
    @Override
    protected Dispatcher initDispatcher() {
        Dispatcher dispatcher = new Dispatcher(Executors.newVirtualThreadPerTaskExecutor());
        dispatcher.setMaxRequests(Integer.MAX_VALUE);
        dispatcher.setMaxRequestsPerHost(Integer.MAX_VALUE);
        return dispatcher;
    }

    @Override
    protected void additionalConfig(OkHttpClient.Builder builder) {
        builder.pingInterval(Timings.API_PING)
                // OkHttp would repeat a write of its own accord.
                .retryOnConnectionFailure(false)
                .addInterceptor(chain ->
                        chain.request().header("Upgrade") == null ? chain.proceed(chain.request()) : openWatch(chain));
    }

    private static Response openWatch(Interceptor.Chain chain) throws IOException {
        // Pings begin only once it is open, and fabric8 may wait for that for ever.
        Response response =
                chain.withReadTimeout(HANDSHAKE_MILLIS, TimeUnit.MILLISECONDS).proceed(chain.request());
        if (response.code() == HttpURLConnection.HTTP_UNAVAILABLE) {
            // fabric8 would give up WebSockets for good, for a kind of watch that counts as broken while it is quiet.
            response.close();
            throw new IOException("503 Service Unavailable");
        }
        return response;
    }
}
