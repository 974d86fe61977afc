package dev.baton.controller.render.pod;

import dev.baton.api.S3;
import dev.baton.controller.kube.SecretData;
import dev.baton.controller.kube.ServerContainer;
import dev.baton.controller.model.backup.Order;
import dev.baton.controller.model.backup.TransferEnvironment;
import io.fabric8.kubernetes.api.model.ContainerBuilder;
import io.fabric8.kubernetes.api.model.EnvVar;
import io.fabric8.kubernetes.api.model.EnvVarSourceBuilder;
import io.fabric8.kubernetes.api.model.Quantity;
import io.fabric8.kubernetes.client.utils.KubernetesSerialization;
import java.util.Locale;
import java.util.stream.Stream;

/** A container of the operator's image that carries out one {@link Order}. */
final class TransferContainer {
    private static final KubernetesSerialization JSON = new KubernetesSerialization();
    static final Quantity MEMORY = new Quantity("256Mi");

    private TransferContainer() {}

    static ContainerBuilder of(String image, Order order, S3 s3) {
        String kind = order.getClass().getSimpleName().toLowerCase(Locale.ROOT);
        ContainerBuilder container = new ContainerBuilder()
                .withName(ServerContainer.TRANSFER)
                .withImage(image)
                // Kubernetes would put a variable's value in place of $(NAME).
                .withArgs("transfer", kind, JSON.asJson(order).replace("$", "$$"))
                // The image turns the optimising compiler off to save memory, and only that one hashes with the CPU's
                // own instructions.
                .addToEnv(new EnvVar("_JAVA_OPTIONS", "-XX:TieredStopAtLevel=4 -XX:MaxRAMPercentage=25", null))
                .withTerminationMessagePolicy("FallbackToLogsOnError")
                .withSecurityContext(Containers.restricted());
        String secret = s3.secretName();
        if (secret != null) {
            Stream.of(TransferEnvironment.ACCESS_KEY, TransferEnvironment.SECRET_KEY, TransferEnvironment.SESSION_TOKEN)
                    .forEach(key -> container.addToEnv(fromSecret(key, secret, key)));
            container.addToEnv(fromSecret(TransferEnvironment.STORE_AUTHORITIES, secret, SecretData.AUTHORITIES));
        }
        return container;
    }

    // Optional, so that the container itself says what is missing, and a restored pod can start again without the
    // Secret.
    static EnvVar fromSecret(String variable, String secret, String key) {
        return new EnvVar(
                variable,
                null,
                new EnvVarSourceBuilder().withNewSecretKeyRef(key, secret, true).build());
    }
}
