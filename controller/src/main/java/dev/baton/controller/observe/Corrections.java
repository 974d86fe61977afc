package dev.baton.controller.observe;

import dev.baton.controller.model.ClusterId;
import dev.baton.controller.model.Drift;
import dev.baton.controller.render.Metadata;
import dev.baton.controller.render.SupportingObjects;
import dev.baton.controller.render.Volumes;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.Secret;
import io.fabric8.kubernetes.api.model.policy.v1.PodDisruptionBudget;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Compares the supporting objects with what they should be. */
final class Corrections {
    private Corrections() {}

    /** Orphans come first. Then the passwords: everything derives from them, so nothing else is written until they are. */
    static Map<Drift, HasMetadata> find(
            ClusterId cluster, LiveObjects live, Secret passwords, List<HasMetadata> others) {
        Map<Drift, HasMetadata> corrections = new LinkedHashMap<>();
        live.dependents()
                .filter(object -> Metadata.isOrphan(cluster, object) && !object.isMarkedForDeletion())
                .forEach(orphan ->
                        corrections.put(drift(orphan, Drift.State.ORPHANED), Metadata.adopted(cluster, orphan)));
        if (!corrections.isEmpty()) {
            return corrections;
        }
        compare(live, passwords, corrections);
        if (corrections.isEmpty()) {
            live.volumes().stream()
                    .filter(Volumes::isTrackedByGitOps)
                    .forEach(claim -> corrections.put(drift(claim, Drift.State.CHANGED), Volumes.untracked(claim)));
            others.forEach(wanted -> compare(live, wanted, corrections));
            List<PodDisruptionBudget> budgets = others.stream()
                    .filter(PodDisruptionBudget.class::isInstance)
                    .map(PodDisruptionBudget.class::cast)
                    .toList();
            live.budgets().stream()
                    .filter(budget -> LiveObjects.named(
                                    budgets, budget.getMetadata().getName())
                            .isEmpty())
                    .forEach(budget -> corrections.put(drift(budget, Drift.State.SURPLUS), budget));
        }
        return corrections;
    }

    private static void compare(LiveObjects live, HasMetadata wanted, Map<Drift, HasMetadata> corrections) {
        Optional<? extends HasMetadata> found = live.find(wanted);
        if (found.isEmpty()) {
            corrections.put(drift(wanted, Drift.State.MISSING), wanted);
            return;
        }
        HasMetadata correct = SupportingObjects.corrected(found.get(), wanted);
        if (!correct.equals(found.get())) {
            corrections.put(drift(wanted, Drift.State.CHANGED), correct);
        }
    }

    private static Drift drift(HasMetadata object, Drift.State state) {
        return new Drift(object.getKind(), object.getMetadata().getName(), state);
    }
}
