package dev.baton.controller.render;

import static java.util.Objects.requireNonNullElse;

import dev.baton.acl.Credentials;
import dev.baton.controller.kube.Inventory;
import dev.baton.controller.kube.LiveObjects;
import dev.baton.controller.kube.Metadata;
import dev.baton.controller.kube.Rendering;
import dev.baton.controller.model.ClusterId;
import dev.baton.controller.model.desired.Desired;
import dev.baton.controller.model.desired.Drift;
import io.fabric8.kubernetes.api.model.ConfigMap;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.Secret;
import io.fabric8.kubernetes.api.model.policy.v1.PodDisruptionBudget;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Compares the supporting objects with what they should be. */
public final class DriftDetection {
    private DriftDetection() {}

    public static Rendering render(Inventory found) {
        ClusterId cluster = found.cluster();
        LiveObjects live = found.live();
        Desired desired = found.desired();
        int shardsInUse = found.shards().stream()
                .filter(shard -> !shard.members().isEmpty())
                .mapToInt(shard -> shard.index() + 1)
                .reduce(desired.shards(), Math::max);
        PodSecret podSecret = new PodSecret(
                found.credentials(),
                found.users(),
                shardsInUse,
                found.revisions().fullSync(desired.settings()),
                found.certificate());
        Optional<ConfigMap> scripts = LiveObjects.named(live.configMaps(), cluster.scriptsConfigMap());
        Secret passwords = Secrets.system(cluster, found.credentials(), found.app(), live.volumes());
        List<HasMetadata> others = new SupportingObjects(cluster, found.spec(), desired, scripts)
                .all(found.app(), podSecret, found.revisions(), found.shards());
        Map<Drift, HasMetadata> drifted = find(cluster, live, passwords, others);
        return new Rendering(podSecret.version(), ConfigMaps.delivery(scripts), drifted, () -> rotatedPasswords(found));
    }

    private static Secret rotatedPasswords(Inventory found) {
        Credentials next =
                found.credentials().step(requireNonNullElse(found.spec().systemPasswordsRotatedAt(), ""));
        return (Secret) SupportingObjects.corrected(
                LiveObjects.named(found.live().secrets(), found.cluster().systemSecret())
                        .orElseThrow(),
                Secrets.system(found.cluster(), next, found.app(), found.live().volumes()));
    }

    /**
     * Orphans come first. Then the passwords: everything derives from them, so nothing else is written until they are.
     */
    private static Map<Drift, HasMetadata> find(
            ClusterId cluster, LiveObjects live, Secret passwords, List<HasMetadata> others) {
        Map<Drift, HasMetadata> drifted = new LinkedHashMap<>();
        live.dependents()
                .filter(object -> Metadata.isOrphan(cluster, object) && !object.isMarkedForDeletion())
                .forEach(orphan -> drifted.put(drift(orphan, Drift.State.ORPHANED), Metadata.adopted(cluster, orphan)));
        if (!drifted.isEmpty()) {
            return drifted;
        }
        compare(live, passwords, drifted);
        if (drifted.isEmpty()) {
            live.volumes().stream()
                    .filter(Volumes::isTrackedByGitOps)
                    .forEach(claim -> drifted.put(drift(claim, Drift.State.CHANGED), Volumes.untracked(claim)));
            others.forEach(wanted -> compare(live, wanted, drifted));
            List<PodDisruptionBudget> budgets = others.stream()
                    .filter(PodDisruptionBudget.class::isInstance)
                    .map(PodDisruptionBudget.class::cast)
                    .toList();
            live.budgets().stream()
                    .filter(budget -> LiveObjects.named(
                                    budgets, budget.getMetadata().getName())
                            .isEmpty())
                    .forEach(budget -> drifted.put(drift(budget, Drift.State.SURPLUS), budget));
        }
        return drifted;
    }

    private static void compare(LiveObjects live, HasMetadata wanted, Map<Drift, HasMetadata> drifted) {
        Optional<? extends HasMetadata> found = live.find(wanted);
        if (found.isEmpty()) {
            drifted.put(drift(wanted, Drift.State.MISSING), wanted);
            return;
        }
        HasMetadata correct = SupportingObjects.corrected(found.get(), wanted);
        if (!correct.equals(found.get())) {
            drifted.put(drift(wanted, Drift.State.CHANGED), correct);
        }
    }

    private static Drift drift(HasMetadata object, Drift.State state) {
        return new Drift(object.getKind(), object.getMetadata().getName(), state);
    }
}
