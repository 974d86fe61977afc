package dev.baton.controller.kube;

import dev.baton.controller.model.desired.Drift;
import dev.baton.controller.model.desired.ScriptDelivery;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.Secret;
import java.util.Map;
import java.util.function.Supplier;

/**
 * How a cluster's supporting objects should be.
 *
 * @param drifted for each object that differs, what it should be
 * @param rotatedPasswords the system Secret as it is after one more step of rotation
 * @param rewired what pods mount, after one more step of its listeners or certificate
 */
public record Rendering(
        String aclVersion,
        ScriptDelivery scripts,
        Map<Drift, HasMetadata> drifted,
        Supplier<Secret> rotatedPasswords,
        Supplier<Secret> rewired) {
    @Override
    public String toString() {
        // The objects include Secrets.
        return "rendering of " + drifted.keySet();
    }
}
